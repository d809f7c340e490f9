import { REASONS, type Outcome, type Reason } from '../runs/outcomes.js';
import type { RunRecord } from '../runs/record.js';
import { ANALYSIS_QUEUE } from './contract.js';

/** The body of a webhook call. */
export interface Notice {
  type: 'run.ended';
  timestamp: string;
  data: { runId: string; outcome: Outcome; reason?: Reason; retryable?: boolean; batchId?: string };
}

type Ended = Pick<RunRecord, 'runId' | 'outcome' | 'trouble' | 'batchId' | 'endedAt'>;

interface Notification {
  workflowId: string;
  workflowIdReusePolicy: 'REJECT_DUPLICATE';
  taskQueue: string;
  staticSummary: string;
  args: [notice: Notice, ifAny: boolean];
}

/** How to start a run's `notification` workflow. Whoever is first starts it, and Temporal refuses the others. */
export function notificationOf(
  { runId, outcome, trouble, batchId, endedAt }: Ended,
  { ifAny = false } = {},
): Notification {
  const retryable = trouble && REASONS[trouble.reason].retryable;
  const data = { runId, outcome, reason: trouble?.reason, retryable, batchId };
  return {
    workflowId: `notify-${runId}`,
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    taskQueue: ANALYSIS_QUEUE,
    staticSummary: `Tell the webhook that ${runId} has ended`,
    args: [{ type: 'run.ended', timestamp: endedAt, data }, ifAny],
  };
}
