import { step } from './steps.js';

const patience = { scheduleToCloseTimeout: '1h' } as const;

export async function sweep(): Promise<{ settled: number; unreadable: number }> {
  const { settled } = await step('End the runs whose workflow is gone', patience).settleAbandonedRuns();
  const { unreadable } = await step('Remove what has expired or is orphaned', patience).removeExpired();
  return { settled, unreadable };
}
