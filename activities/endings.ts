import { log } from '@temporalio/activity';
import { WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError, type Client } from '@temporalio/client';
import { StoreError } from '../domain/errors.js';
import type { Reason } from '../domain/runs/outcomes.js';
import type { RunRecord } from '../domain/runs/record.js';
import { reasonForClosed } from '../domain/temporal/contract.js';
import { notificationOf } from '../domain/temporal/notification.js';
import { cleanUpAfter, recordEnding } from '../store/runs.js';
import type { Dependencies } from './dependencies.js';

async function announce({ temporal, settings }: Dependencies, record: RunRecord): Promise<void> {
  if (!settings.webhook) return;
  try {
    await temporal.workflow.start('notification', notificationOf(record));
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}

/** Every ending passes through here, and may do so twice. It returns nothing for a run that was deleted. */
export async function endRun(
  dependencies: Dependencies,
  runId: string,
  reason?: Reason,
): Promise<RunRecord | undefined> {
  const { archive, settings } = dependencies;
  const start = await archive.run(runId).start.read();
  if (!start) return undefined;
  const record = await recordEnding(archive, start, reason, settings.retention);
  await announce(dependencies, record);
  await cleanUpAfter(archive, record, settings.retention);
  return record;
}

/** Temporal's status of a workflow, such as RUNNING, or undefined if it knows none of this id. */
export async function workflowStatus(temporal: Client, workflowId: string): Promise<string | undefined> {
  try {
    return (await temporal.workflow.getHandle(workflowId).describe()).status.name;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}

/** Ends the run of a workflow that closed without its clean-up, as a terminated one does. False if it still runs. */
export async function settleIfClosed(dependencies: Dependencies, workflowId: string): Promise<boolean> {
  const status = await workflowStatus(dependencies.temporal, workflowId);
  if (status === 'RUNNING') return false;
  // Files that cannot be read must not make a dead workflow look alive, and keep its place.
  await endRun(dependencies, workflowId, reasonForClosed(status)).catch((error: unknown) => {
    if (!(error instanceof StoreError)) throw error;
    log.warn(error.message);
  });
  return true;
}
