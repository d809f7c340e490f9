import { Context } from '@temporalio/activity';
import { link } from '../domain/results/user-view.js';
import { invalid, parseToolCall, type ToolAnswer, type ToolCall } from '../domain/tools/live-tools.js';
import type { Dependencies } from './dependencies.js';
import { workflowId } from './interceptor.js';
import type { McpHost } from './mcp/host.js';

/** `linked` says that a Pathway Browser link waits in the store: its token must stay out of the history. */
export type LiveAnswer = ToolAnswer & { linked?: boolean };

export interface ToolActivities {
  callTool(call: ToolCall, timeoutMs: number): Promise<LiveAnswer>;
}

export function createToolActivities({ archive }: Dependencies, mcp: McpHost): ToolActivities {
  return {
    async callTool(call, timeoutMs) {
      // Anyone with access to Temporal can start this workflow, so the library's check is not relied on.
      const checked = parseToolCall(call.name, call.arguments);
      if ('invalid' in checked) return invalid(checked.invalid);
      const { link: found, ...answer } = await mcp.call(checked.call, {
        timeoutMs,
        signal: Context.current().cancellationSignal,
      });
      if (!found) return answer;
      const linked = await archive
        .work(workflowId())
        .answer(link)
        .write(found)
        .then(
          () => true,
          () => false,
        );
      return { ...answer, linked };
    },
  };
}
