import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { RunFailure } from '../../domain/runs/failure.js';
import type { WorkFiles } from '../../store/archive.js';
import { SUBMISSION_ATTEMPTS } from '../../store/runs.js';
import type { Dependencies } from '../dependencies.js';
import { ServiceTrouble } from './classify.js';
import type { Session } from './with-service.js';
import { submissionBody } from './submission-body.js';

const now = (): { at: string } => ({ at: new Date().toISOString() });

/** What the service answered is known to this process alone until it is stored, so a refusing store is waited out. */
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

async function nextAttempt(work: WorkFiles): Promise<number> {
  for (const number of SUBMISSION_ATTEMPTS) if (!(await work.attempt(number).read())) return number;
  throw new RunFailure('submission_unconfirmed');
}

/** A write can land and still report failure. That must not use up a try, since nothing has been sent. */
async function claimAttempt(attempt: ReturnType<WorkFiles['attempt']>, intervalMs: number): Promise<void> {
  const by = randomUUID();
  try {
    if (!(await attempt.create({ ...now(), by }))) throw new ServiceTrouble('Another worker is submitting this run.');
  } catch (error) {
    await untilStored(async () => (await attempt.read())?.by === by && attempt.remove(), intervalMs);
    throw error;
  }
}

/** Submits the run's plan unless it has a receipt. The service has no idempotency key, so the store keeps count. */
export async function submitOnce({ archive, settings }: Dependencies, session: Session, runId: string): Promise<void> {
  const work = archive.work(runId);
  if (await work.receipt.read()) return;
  const number = await nextAttempt(work);
  // The last try is not spent on a service that is still down.
  if (number > 1) await session.gsa.ping();
  const body = await submissionBody(archive.store, await work.plan.require());

  const { batchId } = await archive.run(runId).start.require();
  for (const id of [runId, ...(batchId === undefined ? [] : [batchId])]) {
    if (await archive.work(id).cancellation.read()) throw new RunFailure('cancelled');
  }
  Context.current().cancellationSignal.throwIfAborted();
  await claimAttempt(work.attempt(number), settings.intervals.retryMs);

  let analysisId: string;
  try {
    analysisId = await session.uninterrupted.submit(body);
  } catch (error) {
    const madeNoJob = error instanceof RunFailure || (error instanceof ServiceTrouble && error.facts.unheard);
    if (madeNoJob) await untilStored(() => work.attempt(number).remove(), settings.intervals.retryMs);
    throw error;
  }
  const receipt = { ...now(), analysisId, unconfirmed: number - 1 };
  await untilStored(() => work.receipt.create(receipt), settings.intervals.retryMs);
}
