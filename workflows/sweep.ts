import { step } from './steps.js';

const timeout = { scheduleToCloseTimeout: '1h' } as const;

export async function sweep(): Promise<{ settled: number; unreadable: number }> {
  const { settled } = await step('End the runs whose workflow is gone', timeout).settleAbandonedRuns();
  const { unreadable } = await step('Remove what has expired or is orphaned', timeout).removeExpired();
  return { settled, unreadable };
}

/** Ends a run, or a batch's rows, that a client found without a live workflow, sooner than the sweep would. */
export function endRuns(runOrBatchId: string): Promise<void> {
  return step('End the runs whose workflow is gone', timeout).endClosedRuns(runOrBatchId);
}
