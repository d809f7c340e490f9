// A run whose workflow was terminated, or never began, cannot end itself. A client reads its ending; a worker writes it.
import type { WorkflowExecutionDescription } from '@temporalio/client';
import { FlowError, UnreachableError } from '../../domain/errors.js';
import { hasEnded, isElsewhere, type RunRecord, type RunStart } from '../../domain/runs/record.js';
import { workflowStart } from '../../domain/temporal/contract.js';
import { buildRecord, endingOfClosed } from '../../store/endings.js';
import { readRun } from '../../store/runs.js';
import { owned, type Context } from '../context.js';

export const ownedRun = (context: Context, runId: string): Promise<RunStart | RunRecord> =>
  owned(context, 'run', runId, () => readRun(context.archive, runId));

/** The record of a run that is over, as a worker has written it or will. `workflow` is what Temporal says of it. */
export async function recordIfOver(
  { archive, settings }: Context,
  start: RunStart,
  workflow: WorkflowExecutionDescription | undefined,
): Promise<RunRecord | undefined> {
  if (workflow?.status.name === 'RUNNING') return undefined;
  const ending = await endingOfClosed(archive, start, workflow);
  const isOver = workflow !== undefined || (ending.reason === 'cancelled' && !isElsewhere(start, settings.temporal));
  const expected = isOver ? await buildRecord(archive, start, ending, settings.retention) : undefined;
  // Read last, since ending or deleting a run removes the files that were read above.
  const stored = await readRun(archive, start.runId);
  return stored && (hasEnded(stored) ? stored : expected);
}

/** An ended run needs only the store. */
export async function endedRun(context: Context, runId: string): Promise<RunRecord> {
  const run = await ownedRun(context, runId);
  if (hasEnded(run)) return run;
  try {
    const record =
      context.temporal.isHosted && (await recordIfOver(context, run, await context.temporal.describe(runId)));
    if (record) return record;
  } catch (error) {
    if (!(error instanceof UnreachableError)) throw error;
  }
  throw new FlowError('not_ended', `${runId} has not ended yet. Wait for it first.`);
}

/** Has a worker end a run, or a batch's rows, that no workflow will. Returns the id of the workflow that does it. */
export async function startEndRuns({ temporal }: Context, id: string): Promise<string> {
  await temporal.start(workflowStart('endRuns', `end-${id}`, `End what is left of ${id}`, id));
  return `end-${id}`;
}
