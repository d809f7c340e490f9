import pLimit, { type LimitFunction } from 'p-limit';
import type { Method } from '../../domain/analysis/methods.js';
import { RunFailure } from '../../domain/runs/failure.js';
import type { Progress } from '../../domain/runs/status.js';
import type { Dependencies } from '../dependencies.js';
import { planFromStore } from '../planning.js';
import { classifyFailedAnalysis } from './classify.js';
import { storeResult } from './collect.js';
import { pollDelay } from './poll-delay.js';
import type { StatusReply } from './replies.js';
import { submitOnce } from './submit.js';
import { withService } from './with-service.js';

/** A run, and the hash of the service address that it is pinned to. */
export interface RunRef {
  runId: string;
  service: string;
}

export interface AnalysisActivities {
  check(run: RunRef): Promise<{ method: string }>;
  submit(run: RunRef): Promise<void>;
  poll(run: RunRef): Promise<void>;
  isReady(run: RunRef): Promise<boolean>;
  collect(run: RunRef): Promise<{ release: string | null; whole: boolean; sandbox: boolean }>;
}

const METHODS_FRESH_MS = 60_000;

function progressIn({ completed, description }: StatusReply): Progress {
  const [, done, total] = /^Permutation (\d{1,7}) \/ (\d{1,7})$/.exec(description) ?? [];
  return {
    completed: completed ?? undefined,
    queued: description === 'Queued',
    permutation: done && total ? { done: Number(done), total: Number(total) } : undefined,
  };
}

export function createAnalysisActivities(dependencies: Dependencies): AnalysisActivities {
  const { archive, settings } = dependencies;
  const listedMethods = new Map<string, { at: number; methods: Method[] }>();
  const submitting = new Map<string, LimitFunction>();

  return {
    check: ({ runId, service }) =>
      withService(dependencies, service, async ({ gsa }) => {
        let listed = listedMethods.get(service);
        if (!listed || Date.now() - listed.at > METHODS_FRESH_MS) {
          listedMethods.set(service, (listed = { methods: await gsa.methods(), at: Date.now() }));
        }
        const { request, batchId } = await archive.run(runId).start.require();
        const plan = await planFromStore(archive, batchId ?? runId, request, listed.methods);
        await archive.work(runId).plan.write(plan);
        return { method: plan.method };
      }),

    submit: ({ runId, service }) =>
      withService(dependencies, service, async (calls) => {
        // Temporal retries an attempt whose heartbeats it missed, though that one may be about to get its receipt.
        const lock = submitting.get(runId) ?? pLimit(1);
        submitting.set(runId, lock);
        await lock(async () => {
          await submitOnce(dependencies, calls, runId).finally(
            () => lock.pendingCount === 0 && submitting.delete(runId),
          );
        });
      }),

    poll: ({ runId, service }) =>
      withService(dependencies, service, async ({ gsa, retryUntilAnswered, pause, report }) => {
        const { analysisId, at } = await archive.work(runId).receipt.require();
        const delayAfter = pollDelay();
        for (;;) {
          const reply = await retryUntilAnswered(() => gsa.status(analysisId));
          if (reply.status === 'complete') return;
          if (reply.status === 'failed') throw classifyFailedAnalysis(reply.description);
          const [progress, elapsed] = [progressIn(reply), Date.now() - Date.parse(at)];
          if (progress.queued && elapsed > settings.gsa.queueTimeoutMs) {
            throw new RunFailure('job_lost', 'The job stayed queued for longer than the service keeps one.');
          }
          report(progress);
          await pause(delayAfter(progress, elapsed, settings.intervals.pollMs));
        }
      }),

    isReady: ({ runId, service }) =>
      withService(dependencies, service, async ({ gsa }) => {
        const receipt = await archive.work(runId).receipt.read();
        return receipt !== undefined && (await gsa.status(receipt.analysisId)).status === 'complete';
      }),

    collect: ({ runId, service }) =>
      withService(dependencies, service, async ({ gsa }) => {
        const work = archive.work(runId);
        const { reply, sandbox } = await gsa.result((await work.receipt.require()).analysisId);
        const result = await storeResult(
          archive.store,
          archive.run(runId).results,
          await work.plan.require(),
          reply,
          sandbox,
        );
        await work.result.write(result);
        return {
          release: result.release,
          whole: result.datasets.every(({ pathways }) => pathways),
          sandbox: result.sandbox,
        };
      }),
  };
}
