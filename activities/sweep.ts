import { Context, log } from '@temporalio/activity';
import { StoreError } from '../domain/errors.js';
import { hasEnded, isElsewhere } from '../domain/runs/record.js';
import { Expiry } from '../store/expiry.js';
import { indexedRuns, readRun } from '../store/runs.js';
import type { Dependencies } from './dependencies.js';
import { settleIfClosed, workflowStatus } from './endings.js';
import { withHeartbeat } from './heartbeat.js';

export interface SweepActivities {
  /** Ends the runs whose workflow is gone. */
  settleAbandonedRuns(): Promise<{ settled: number }>;
  removeExpired(): Promise<{ unreadable: number }>;
}

export function createSweepActivities(dependencies: Dependencies): SweepActivities {
  const { archive, settings, temporal } = dependencies;

  async function settle(runId: string, liveBatches: Set<string>): Promise<boolean> {
    const run = await readRun(archive, runId);
    if (!run) return false;
    if (!hasEnded(run) && run.batchId !== undefined) {
      // A live batch looks after its own rows, most of which have no workflow yet.
      if (liveBatches.has(run.batchId) || (await workflowStatus(temporal, run.batchId)) === 'RUNNING') {
        liveBatches.add(run.batchId);
        return false;
      }
    }
    const young = Date.now() - Date.parse(run.createdAt) < settings.retention.orphansMs;
    if (
      (young || isElsewhere(run, settings.temporal)) &&
      !hasEnded(run) &&
      (await workflowStatus(temporal, runId)) === undefined
    )
      return false;
    return settleIfClosed(dependencies, runId);
  }

  return {
    settleAbandonedRuns: () =>
      withHeartbeat(settings.intervals.pollMs, async () => {
        const liveBatches = new Set<string>();
        let settled = 0;
        for (const runId of await indexedRuns(archive, 'open')) {
          Context.current().cancellationSignal.throwIfAborted();
          try {
            if (await settle(runId, liveBatches)) settled += 1;
          } catch (error) {
            if (!(error instanceof StoreError)) throw error;
            log.warn(error.message);
          }
        }
        return { settled };
      }),

    removeExpired: () => withHeartbeat(settings.intervals.pollMs, () => new Expiry(archive, settings).sweep()),
  };
}
