import {
  CancellationScope,
  CancelledFailure,
  ChildWorkflowCancellationType,
  condition,
  continueAsNew,
  getExternalWorkflowHandle,
  ParentClosePolicy,
  setCurrentDetails,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import { REASONS } from '../domain/runs/outcomes.js';
import { rowRunId, type BatchInput } from '../domain/temporal/contract.js';
import { analysis } from './analysis.js';
import { endingOf } from './failures.js';
import { onSignal } from './handlers.js';
import { setAttributes } from './stage-reporter.js';
import { bookkeeping, step } from './steps.js';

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
  let { next, paused, setbacks: recentFailures } = from;
  let cancelled = false;

  const updateDetails = (): void =>
    setCurrentDetails(
      `${next - running.size} of ${rows} rows have ended and ${running.size} are running.${paused ? ' Paused: no more rows start.' : ''}`,
    );

  function setPaused(value: boolean): void {
    paused = value;
    setAttributes({ stage: paused ? 'paused' : 'running', batch: batchId, owner });
    updateDetails();
  }

  /** A row's ending is in its own record, so here any ending is the same. */
  function follow(runId: string, ended: Promise<unknown>): void {
    running.add(runId);
    void ended
      .catch(() => {})
      .then(() => {
        running.delete(runId);
        updateDetails();
      });
  }

  const followByPolling = (runId: string): void => follow(runId, step(`Wait for ${runId}`).awaitRow(runId));

  async function noteFailure(runId: string, error: unknown): Promise<void> {
    const { reason } = endingOf(error);
    // A row that was terminated did not end its own run.
    if (reason === 'internal_error') return step(`End ${runId}`).awaitRow(runId);
    recentFailures = REASONS[reason].retryable ? recentFailures + 1 : 0;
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
          () => (recentFailures = 0),
          (error: unknown) => noteFailure(runId, error),
        ),
      );
    } catch {
      followByPolling(runId);
    }
  }

  setPaused(paused);
  onSignal('pause', () => setPaused(true));
  onSignal('resume', () => setPaused(false));
  CancellationScope.current().cancelRequested.catch(() => (cancelled = true));

  return CancellationScope.nonCancellable(async () => {
    from.running.forEach(followByPolling);
    const { window, retryMs } = await bookkeeping.batchPace();
    while (next < rows) {
      await condition(() => cancelled || (!paused && running.size < window));
      if (recentFailures >= window) {
        // A service that takes every job and then fails it is in an outage too, so rows start slowly until one succeeds.
        const delay = retryMs * Math.min(2 ** (recentFailures - window + 1), LONGEST_PAUSE_IN_RETRIES);
        await condition(() => cancelled || recentFailures === 0, delay, {
          summary: 'Back off: the last rows all failed',
        });
      }
      if (cancelled) break;
      if (paused) continue;
      if (workflowInfo().historyLength > EVENTS_PER_EXECUTION)
        await continueAsNew<typeof batch>(input, { next, running: [...running], paused, setbacks: recentFailures });
      await startRow(next++);
      updateDetails();
    }

    await condition(() => cancelled || running.size === 0);
    await Promise.allSettled([...running].map((runId) => getExternalWorkflowHandle(runId).cancel()));
    await condition(() => running.size === 0);
    await step('Close the batch').closeBatch(batchId, next, rows);
    setAttributes({ stage: 'ended' });
    if (cancelled) throw new CancelledFailure('The batch was cancelled, and with it the rows that had not ended.');
    return { rows };
  });
}
