// Workflows that load datasets for no run: descriptions, and the checks of batches.
import type { Client, WorkflowExecutionInfo } from '@temporalio/client';
import { shareOf } from '../../domain/temporal/admission.js';
import { ATTRIBUTES, runningWorkflows, type WorkflowStart } from '../../domain/temporal/contract.js';
import { ownerFilter, type Context } from '../context.js';

const CLEAN_UP_MS = 3000;

const isLoading = ({ typedSearchAttributes }: WorkflowExecutionInfo): number =>
  Number(typedSearchAttributes.get(ATTRIBUTES.stage) === 'loading');

/** True if the owner has their share of this type ahead of it: those that the service is loading, then the older. */
async function isPastShare(context: Context, start: WorkflowStart, signal: AbortSignal): Promise<boolean> {
  const owner = await ownerFilter(context);
  if (owner === undefined) return false;
  const query = `${runningWorkflows(start.workflowType)} AND ${ATTRIBUTES.owner.name} = '${owner}'`;
  async function position(client: Client): Promise<number> {
    const running = [];
    for await (const workflow of client.workflow.list({ query })) running.push(workflow);
    running.sort((a, b) => isLoading(b) - isLoading(a) || a.startTime.getTime() - b.startTime.getTime());
    return running.findIndex(({ workflowId }) => workflowId === start.workflowId);
  }
  return (await context.temporal.call(position, { signal })) >= shareOf(context.settings.limits.slots);
}

/**
 * Waits for such a workflow. If the caller stops waiting, it is cancelled unless it is `wantedLater`. Even then an owner
 * can leave only a few behind, or a flood of requests would fill the gate's queue.
 */
export async function waitForLoad(
  context: Context,
  start: WorkflowStart,
  { signal, wantedLater }: { signal?: AbortSignal; wantedLater: boolean },
): Promise<void> {
  async function cancelUnlessWanted(): Promise<void> {
    const signal = AbortSignal.timeout(CLEAN_UP_MS);
    if (!wantedLater || (await isPastShare(context, start, signal)))
      await context.temporal.cancel(start.workflowId, { signal });
  }
  let cleanUp: Promise<unknown> | undefined;
  const onAbort = (): void => void (cleanUp = context.temporal.finishBeforeClose(cancelUnlessWanted()));
  if (signal?.aborted) onAbort();
  signal?.addEventListener('abort', onAbort);
  try {
    await context.temporal.result(start.workflowId, signal);
  } finally {
    signal?.removeEventListener('abort', onAbort);
    await cleanUp;
  }
}
