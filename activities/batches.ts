import { Context } from '@temporalio/activity';
import pMap from 'p-map';
import { rowRunId } from '../domain/temporal/contract.js';
import type { Dependencies } from './dependencies.js';
import { endRun, endIfClosed } from './endings.js';
import { withHeartbeat } from './heartbeat.js';

export interface BatchActivities {
  /** How many rows to run at once: enough that one is queued whenever a slot comes free. */
  batchPace(): Promise<{ window: number; retryMs: number }>;
  /** Waits for a row whose end this execution of the batch cannot see, and ends its run if it was terminated. */
  awaitRow(runId: string): Promise<void>;
  /** Ends the rows that never started as cancelled, and drops the datasets that the rows shared. */
  closeBatch(batchId: string, firstUnstarted: number, rows: number): Promise<void>;
}

export function createBatchActivities(dependencies: Dependencies): BatchActivities {
  const { archive, settings } = dependencies;
  const interval = settings.intervals.pollMs;

  return {
    batchPace: () =>
      Promise.resolve({
        window: Math.min(2 * settings.limits.slots, 200),
        retryMs: settings.intervals.retryMs,
      }),

    awaitRow: (runId) =>
      withHeartbeat(Infinity, async () => {
        while (!(await endIfClosed(dependencies, runId))) await Context.current().sleep(interval);
      }),

    closeBatch: (batchId, firstUnstarted, rows) =>
      withHeartbeat(interval, async () => {
        const unstarted = Array.from({ length: rows - firstUnstarted }, (_, index) =>
          rowRunId(batchId, firstUnstarted + index),
        );
        await pMap(unstarted, (runId) => endRun(dependencies, runId, { reason: 'cancelled' }), { concurrency: 8 });
        await Promise.all(
          [archive.datasetsOf(batchId), archive.work(batchId).folder].map((folder) => archive.store.remove(folder)),
        );
      }),
  };
}
