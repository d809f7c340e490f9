import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { RunFailure } from '../../domain/runs/failure.js';
import type { WorkFiles } from '../../store/archive.js';
import { cancelledAt } from '../../store/endings.js';
import type { Dependencies } from '../dependencies.js';
import { TransientError } from './classify.js';
import { submissionBody } from './submission-body.js';
import type { GsaCalls } from './with-service.js';

const now = (): { at: string } => ({ at: new Date().toISOString() });

/** What the service answered is known to this process alone until it is stored, so the write is retried. */
async function untilStored(write: () => Promise<unknown>, intervalMs: number): Promise<void> {
  for (;;) {
    try {
      await write();
      return;
    } catch (error) {
      if (Context.current().cancellationSignal.aborted) throw error;
      await sleep(intervalMs);
    }
  }
}

type Attempt = WorkFiles['attempts'][number];

async function nextAttempt(work: WorkFiles): Promise<Attempt> {
  for (const attempt of work.attempts) if (!(await attempt.read())) return attempt;
  throw new RunFailure('submission_unconfirmed');
}

/** A write can land and still report failure. That must not use up a try, since nothing has been sent. */
async function claimAttempt(attempt: Attempt, intervalMs: number): Promise<void> {
  const by = randomUUID();
  try {
    if (!(await attempt.create({ ...now(), by }))) throw new TransientError('Another worker is submitting this run.');
  } catch (error) {
    await untilStored(async () => (await attempt.read())?.by === by && attempt.remove(), intervalMs);
    throw error;
  }
}

/** Submits the run's plan unless it has a receipt. The service has no idempotency key, so the store keeps count. */
export async function submitOnce({ archive, settings }: Dependencies, calls: GsaCalls, runId: string): Promise<void> {
  const work = archive.work(runId);
  if (await work.receipt.read()) return;
  const attempt = await nextAttempt(work);
  const unconfirmed = work.attempts.indexOf(attempt);
  // The last try is not used while the service is still down.
  if (unconfirmed > 0) await calls.gsa.ping();
  const body = await submissionBody(archive.store, await work.plan.require());

  if (await cancelledAt(archive, await archive.run(runId).start.require())) throw new RunFailure('cancelled');
  Context.current().cancellationSignal.throwIfAborted();
  await claimAttempt(attempt, settings.intervals.retryMs);

  let analysisId: string;
  try {
    analysisId = await calls.uninterrupted.submit(body);
  } catch (error) {
    const madeNoJob = error instanceof RunFailure || (error instanceof TransientError && error.facts.notDelivered);
    if (madeNoJob) await untilStored(() => attempt.remove(), settings.intervals.retryMs);
    throw error;
  }
  const receipt = { ...now(), analysisId, unconfirmed };
  await untilStored(() => work.receipt.create(receipt), settings.intervals.retryMs);
}
