import {
  CancellationScope,
  CancelledFailure,
  ChildWorkflowCancellationType,
  condition,
  continueAsNew,
  defineSignal,
  getExternalWorkflowHandle,
  ParentClosePolicy,
  setCurrentDetails,
  setHandler,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import { REASONS } from '../domain/runs/outcomes.js';
import { rowRunId, type BatchInput } from '../domain/temporal/contract.js';
import { analysis } from './analysis.js';
import { endingOf } from './failures.js';
import { label } from './stage-reporter.js';
import { bookkeeping, step } from './steps.js';

const pauseSignal = defineSignal('pause');
const resumeSignal = defineSignal('resume');

const EVENTS_PER_EXECUTION = 1000;
const LONGEST_PAUSE_IN_RETRIES = 1800;

/** What one execution hands to the next. */
interface Position {
  next: number;
  running: string[];
  paused: boolean;
  /** Rows that failed in a retryable way since the last one that did not. */
  setbacks: number;
}

/** Runs the rows of a batch as ordinary analyses, a window of them at a time. */
export async function batch(
  input: BatchInput,
  from: Position = { next: 0, running: [], paused: false, setbacks: 0 },
): Promise<{ rows: number }> {
  const { store, rows, owner } = input;
  const { workflowId: batchId } = workflowInfo();
  const running = new Set<string>();
  let { next, paused, setbacks } = from;
  let cancelled = false;

  const explain = (): void =>
    setCurrentDetails(
      `${next - running.size} of ${rows} rows have ended and ${running.size} are running.${paused ? ' Paused: no more rows start.' : ''}`,
    );

  function setPaused(value: boolean): void {
    paused = value;
    label({ stage: paused ? 'paused' : 'running', batch: batchId, owner });
    explain();
  }

  /** A row's ending is in its own record, so here any ending is the same. */
  function follow(runId: string, ended: Promise<unknown>): void {
    running.add(runId);
    void ended
      .catch(() => {})
      .then(() => {
        running.delete(runId);
        explain();
      });
  }

  const followFromAfar = (runId: string): void => follow(runId, step(`Wait for ${runId}`).awaitRow(runId));

  async function noteFailure(runId: string, error: unknown): Promise<void> {
    const { reason } = endingOf(error);
    // A row that was terminated did not end its own run.
    if (reason === 'internal_error') return step(`End ${runId}`).awaitRow(runId);
    setbacks = REASONS[reason].retryable ? setbacks + 1 : 0;
  }

  async function startRow(row: number): Promise<void> {
    const runId = rowRunId(batchId, row);
    try {
      const child = await startChild(analysis, {
        workflowId: runId,
        args: [{ store }],
        staticSummary: `Row ${row + 1} of ${rows} in ${batchId}`,
        // Continuing as new closes this execution, and must not take the rows with it.
        parentClosePolicy: ParentClosePolicy.ABANDON,
        cancellationType: ChildWorkflowCancellationType.ABANDON,
      });
      follow(
        runId,
        child.result().then(
          () => (setbacks = 0),
          (error: unknown) => noteFailure(runId, error),
        ),
      );
    } catch {
      followFromAfar(runId);
    }
  }

  setPaused(paused);
  setHandler(pauseSignal, () => setPaused(true));
  setHandler(resumeSignal, () => setPaused(false));
  CancellationScope.current().cancelRequested.catch(() => (cancelled = true));

  return CancellationScope.nonCancellable(async () => {
    from.running.forEach(followFromAfar);
    const { window, retryMs } = await bookkeeping.batchPace();
    while (next < rows) {
      await condition(() => cancelled || (!paused && running.size < window));
      if (setbacks >= window) {
        // A service that takes every job and then fails it is in an outage too, so rows only trickle until one succeeds.
        const delay = retryMs * Math.min(2 ** (setbacks - window + 1), LONGEST_PAUSE_IN_RETRIES);
        await condition(() => cancelled || setbacks === 0, delay, { summary: 'Back off: the last rows all failed' });
      }
      if (cancelled) break;
      if (paused) continue;
      if (workflowInfo().historyLength > EVENTS_PER_EXECUTION)
        await continueAsNew<typeof batch>(input, { next, running: [...running], paused, setbacks });
      await startRow(next++);
      explain();
    }

    await condition(() => cancelled || running.size === 0);
    await Promise.allSettled([...running].map((runId) => getExternalWorkflowHandle(runId).cancel()));
    await condition(() => running.size === 0);
    await step('Close the batch').closeBatch(batchId, next, rows);
    label({ stage: 'ended' });
    if (cancelled) throw new CancelledFailure('The batch was cancelled, and with it the rows that had not ended.');
    return { rows };
  });
}
