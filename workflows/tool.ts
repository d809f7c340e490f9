import { proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';
import type { LiveToolCall } from '../domain/tools/live-tools.js';

/** Left for the answer's way back to the caller. */
const RETURN_MS = 750;

/** One live Reactome lookup. It is not retried here: the MCP host repeats what can help, inside the deadline. */
export function tool(call: LiveToolCall, deadlineMs: number): ReturnType<Activities['callTool']> {
  const leftMs = deadlineMs - (Date.now() - workflowInfo().startTime.getTime());
  const { callTool } = proxyActivities<Activities>({
    summary: call.name,
    startToCloseTimeout: deadlineMs,
    retry: { maximumAttempts: 1 },
  });
  return callTool(call, Math.max(leftMs - RETURN_MS, leftMs / 2, 1));
}
