import { setTimeout as sleep } from 'node:timers/promises';
import { FlowError } from '../../domain/errors.js';
import { outcomeOf } from '../../domain/runs/outcomes.js';
import { hasEnded, type RunRecord, type RunStart } from '../../domain/runs/record.js';
import type { RunStatus } from '../../domain/runs/status.js';
import { notificationOf } from '../../domain/temporal/notification.js';
import { eraseRun, readRun, readRunOrDamage, recordEnding } from '../../store/runs.js';
import { resumeBatch } from '../batches/start.js';
import { checkIsHere, owned, type Context } from '../context.js';
import { RunResult } from '../results/result.js';
import { unlessUnknown } from '../temporal/connection.js';
import { resume } from './start.js';
import { recordOfClosed, statusOf } from './status.js';
import { watch } from './watch.js';

export interface WaitOptions {
  /** Stops the waiting, not the work. */
  signal?: AbortSignal;
}

/** How long a deleted run gets to end in good order before it is terminated. */
export const DELETE_GRACE_MS = 5000;

const ownedRun = (context: Context, runId: string): Promise<RunStart | RunRecord> =>
  owned(context, 'run', runId, () => readRun(context.archive, runId));

export async function endedRun(context: Context, runId: string): Promise<RunRecord> {
  const run = await ownedRun(context, runId);
  if (hasEnded(run)) return run;
  throw new FlowError('not_ended', `${runId} has not ended yet. Wait for it first.`);
}

/** A handle on one run. It holds nothing but the id, so one made later, anywhere, is as good. */
export class Run {
  readonly #context: Context;

  /** @internal */
  constructor(
    context: Context,
    readonly id: string,
  ) {
    this.#context = context;
  }

  async status(): Promise<RunStatus> {
    return statusOf(this.#context, await ownedRun(this.#context, this.id));
  }

  /** Each change of status, up to and including the end. */
  progress({ signal }: WaitOptions = {}): AsyncIterable<RunStatus> {
    const watched = {
      look: () => this.status(),
      isOver: ({ stage }: RunStatus) => stage === 'ended',
      ending: (stop: AbortSignal) => this.#ending(stop),
    };
    return watch(watched, this.#context.settings.intervals.pollMs / 2, signal);
  }

  /** Waits for the end. An unsuccessful run is a result too, not an error. */
  async wait({ signal }: WaitOptions = {}): Promise<RunResult> {
    return RunResult.load(this.#context.archive.store, await this.#ending(signal));
  }

  /** The result, from the store alone. Throws `not_ended` while the run is live. */
  async result(): Promise<RunResult> {
    return RunResult.load(this.#context.archive.store, await endedRun(this.#context, this.id));
  }

  /** Asks the run to stop, and returns at once. For a run that has ended it does nothing. */
  async cancel(): Promise<void> {
    const { archive, link, settings } = this.#context;
    const run = await ownedRun(this.#context, this.id);
    if (hasEnded(run)) return;
    const started = await link.describe(this.id);
    if (!started) checkIsHere(this.#context, run);
    // A worker can be handed the submission before it hears of the cancellation, so the store is told first.
    await archive.work(this.id).cancellation.write({ at: new Date().toISOString() });
    await unlessUnknown(link.call((client) => client.workflow.getHandle(this.id).cancel()));
    if (!started) await recordEnding(archive, run, 'cancelled', settings.retention);
  }

  /** Erases the run's record, its results and our copy of its upload now, stopping the run if it is live. */
  async delete(): Promise<void> {
    const { archive, link } = this.#context;
    const run = await owned(this.#context, 'run', this.id, () => readRunOrDamage(archive, this.id));
    if (!hasEnded(run)) {
      await this.cancel();
      await link
        .closing(this.id, AbortSignal.timeout(DELETE_GRACE_MS))
        .catch(() => unlessUnknown(link.call((client) => client.workflow.getHandle(this.id).terminate('Deleted'))));
    }
    await this.#announce((await readRunOrDamage(archive, this.id)) ?? run);
    await eraseRun(archive, run);
  }

  /** A worker announces a run before it takes it off the open ones, and cannot once the run is erased. */
  async #announce(run: RunStart | RunRecord): Promise<void> {
    const { archive, link } = this.#context;
    const open = await archive.store.read(archive.index('open', run.owner) + run.runId);
    open?.destroy();
    if (!open || !link.isHosted) return;
    const trouble = { reason: 'cancelled', problem: '' } as const;
    const ended = hasEnded(run)
      ? run
      : { ...run, outcome: outcomeOf(trouble.reason), trouble, endedAt: new Date().toISOString() };
    // It fails if a worker was first. Nor may an absent Temporal keep a person's data from being erased.
    await link
      .call((client) => client.workflow.start('notification', notificationOf(ended, { ifAny: true })))
      .catch(() => {});
  }

  async #ending(signal?: AbortSignal): Promise<RunRecord> {
    const context = this.#context;
    for (;;) {
      const run = await ownedRun(context, this.id);
      if (hasEnded(run)) return run;
      await context.link.reach();
      if (await context.link.closing(this.id, signal)) {
        if (await context.archive.run(this.id).record.read()) continue;
        const closed = await context.link.describe(this.id);
        if (closed && closed.status.name !== 'RUNNING') await recordOfClosed(context, this.id, closed);
      } else if (run.batchId === undefined) {
        await resume(context, run);
      } else await this.#awaitTurn(run, run.batchId, signal);
    }
  }

  /** A row has no workflow until its batch starts it, which one that has closed never will. */
  async #awaitTurn(run: RunStart, batchId: string, signal?: AbortSignal): Promise<void> {
    const { archive, link, settings } = this.#context;
    const [batch, stored] = [await link.describe(batchId, { long: true }), await archive.batch(batchId).read()];
    if (!batch && stored) await resumeBatch(this.#context, stored);
    else if (batch?.status.name === 'RUNNING' || (await link.describe(this.id)))
      await sleep(settings.intervals.pollMs, undefined, { signal });
    else await recordEnding(archive, run, 'abandoned', settings.retention);
  }
}
