import type { z } from 'zod';
import { UnreachableError } from '../../domain/errors.js';
import { newId } from '../../domain/runs/ids.js';
import {
  workflowStart,
  type Workflows,
  type WorkflowStart,
  type WorkflowType,
} from '../../domain/temporal/contract.js';
import type { Context } from '../context.js';
import { failureIn } from './failures.js';

type ShortWorkflow = WorkflowStart & { workflowExecutionTimeout: number };

/** A workflow that a chat turn waits for. It expires at its deadline, so none runs late. */
export const shortWorkflow = <T extends WorkflowType>(
  type: T,
  summary: string,
  deadlineMs: number,
  ...args: Parameters<Workflows[T]>
): ShortWorkflow => ({ ...workflowStart(type, newId(type), summary, ...args), workflowExecutionTimeout: deadlineMs });

const TIMEOUT_MESSAGES = {
  worker: 'No worker answered. Start one with `reactome-flow worker`, in the same Temporal namespace.',
  temporal: 'Temporal cannot be reached: it did not answer in time. Check that it runs, and TEMPORAL_ADDRESS.',
};

/** @throws `UnreachableError` at the deadline: for Temporal if the workflow never started, and else for the workers. */
export async function runShortWorkflow<T>(
  { temporal }: Context,
  start: ShortWorkflow,
  result: z.ZodType<T>,
): Promise<T> {
  await temporal.prepare();
  const signal = AbortSignal.timeout(start.workflowExecutionTimeout);
  let missing: UnreachableError['missing'] = 'temporal';
  try {
    await temporal.start(start, { long: true, signal });
    missing = 'worker';
    return result.parse(await temporal.result(start.workflowId, signal));
  } catch (error) {
    const timedOut = signal.aborted || failureIn(error)?.type === 'TimeoutFailure';
    throw timedOut ? new UnreachableError(missing, TIMEOUT_MESSAGES[missing]) : error;
  }
}

/** Takes what a workflow left in the store because it is too large or too private for the history. */
export async function takeAnswer<T>(
  { archive }: Context,
  { workflowId }: WorkflowStart,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  const work = archive.work(workflowId);
  const answer = await work.answer(schema).read();
  await archive.store.remove(work.folder);
  return answer;
}
