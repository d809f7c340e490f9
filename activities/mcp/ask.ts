import type { ToolAnswer, ToolCall } from '../../domain/tools/live-tools.js';
import type { Deadline } from './deadline.js';
import { readError } from './read-error.js';
import { readSuccess } from './read-success.js';
import type { Supervisor } from './supervisor.js';

/** Makes one call and reads its reply. Throws an `McpFailure` when nothing could be looked up. */
export async function ask(
  supervisor: Supervisor,
  call: ToolCall,
  deadline: Deadline,
): Promise<ToolAnswer & { token?: string }> {
  const { text, isError } = await supervisor.callTool(call, deadline);
  return isError ? readError(call, text) : readSuccess(call, text);
}
