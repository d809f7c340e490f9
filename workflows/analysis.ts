import { CancellationScope, workflowInfo } from '@temporalio/workflow';
import type { OpenedRun } from '../activities/records.js';
import { withDeadline } from './deadline.js';
import { ending, endingOf, failureFor, type Ending } from './failures.js';
import { fetchDataset } from './fetch-dataset.js';
import { Places } from './slots.js';
import { Commentary } from './stage-reporter.js';
import { bookkeeping, setHeartbeatTimeout, step } from './steps.js';

async function analyse(opened: OpenedRun, places: Places, commentary: Commentary): Promise<void> {
  const { runId, service, batchId } = opened;
  const run = { runId, service };

  for (const dataset of opened.toFetch) {
    await fetchDataset({ service, scope: batchId ?? runId, dataset }, places, {
      onStart: () => commentary.enter('loading'),
    });
  }

  commentary.enter('checking');
  commentary.note(await step('Check the method, parameters and design').check(run));

  await places.hold('analysis', async () => {
    commentary.enter('submitting');
    await step('Submit to ReactomeGSA').submit(run);
    commentary.enter('analysing');
    await step('Follow the analysis at ReactomeGSA').poll(run);
  });

  commentary.enter('collecting');
  const { release, whole } = await step('Store the result').collect(run);
  commentary.note({ release });
  if (!whole) throw failureFor(ending('empty_result'));
}

function analyseInTime(run: OpenedRun, commentary: Commentary): Promise<void> {
  const { service, batchId, deadlineMs } = run;
  const places = new Places(service, batchId !== undefined, () => commentary.enter('waiting'));

  let reprieved = false;

  async function excused(since: number): Promise<number> {
    // A batch waits out a long line or an outage instead of burning through its rows.
    if (batchId !== undefined) {
      const lost = Math.max(
        Math.min(places.waitedUntil, Date.now()) - since,
        await bookkeeping.outageSince(service, since),
      );
      if (lost > 0) return lost;
    }
    // The time may have passed with no worker running, and the result be there for the taking.
    if (reprieved) return 0;
    const lastLook = step('Deadline: is the result ready?', {
      scheduleToCloseTimeout: '5s',
      retry: { maximumAttempts: 1 },
    });
    reprieved = await lastLook.isReady({ runId: run.runId, service }).catch(() => false);
    return Number(reprieved);
  }
  return withDeadline(deadlineMs, () => analyse(run, places, commentary), excused);
}

async function open(input: unknown, commentary: Commentary): Promise<OpenedRun> {
  const run = await CancellationScope.nonCancellable(() =>
    bookkeeping.openRun(input, workflowInfo().firstExecutionRunId),
  );
  setHeartbeatTimeout(run.heartbeatTimeoutMs);
  commentary.note({
    owner: run.owner,
    batch: run.batchId,
    source: [...run.publicDatasets.map(({ source }) => source), ...(run.uploads > 0 ? ['upload'] : [])],
    accession: run.publicDatasets.map(({ accession }) => accession),
  });
  return run;
}

/**
 * One ReactomeGSA analysis. The input is a request for public datasets in plain JSON, or `{store}` where the
 * library has put the request into the store. Either way the workflow's id is the run's id.
 */
export async function analysis(input: unknown): Promise<{ runId: string; outcome: 'complete' }> {
  const commentary = new Commentary();
  let run: OpenedRun | undefined;
  let end: Ending | undefined;
  try {
    run = await open(input, commentary);
    if (!run.ended) await analyseInTime(run, commentary);
  } catch (error) {
    end = endingOf(error);
  }

  if (run) {
    const { runId } = run;
    const recorded = await CancellationScope.nonCancellable(() => bookkeeping.closeRun(runId, end?.reason ?? null));
    if (recorded !== (end?.reason ?? null)) end = recorded ? ending(recorded) : undefined;
  }
  commentary.end(end?.reason);
  if (end) throw failureFor(end, CancellationScope.current().consideredCancelled);
  return { runId: workflowInfo().workflowId, outcome: 'complete' };
}
