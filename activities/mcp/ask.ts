import type { LiveToolCall } from '../../domain/tools/live-tools.js';
import type { ToolResult } from '../../domain/tools/result.js';
import type { Deadline } from './deadline.js';
import { readError } from './read-error.js';
import { readSuccess } from './read-success.js';
import type { Supervisor } from './supervisor.js';

/** Makes one call and reads its reply. Throws an `McpFailure` when nothing could be looked up. */
export async function ask(
  supervisor: Supervisor,
  call: LiveToolCall,
  deadline: Deadline,
): Promise<ToolResult & { token?: string }> {
  const { text, isError } = await supervisor.callTool(call, deadline);
  return isError ? readError(call, text) : readSuccess(call, text);
}
