import type { Client } from '@temporalio/client';
import type { z } from 'zod';
import { newId } from '../../domain/runs/ids.js';
import { TOOL_QUEUE } from '../../domain/temporal/contract.js';
import type { Context } from '../context.js';

export interface Errand {
  workflowType: string;
  workflowId: string;
  args: unknown[];
  deadlineMs: number;
  summary: string;
}

export const errand = (workflowType: string, summary: string, deadlineMs: number, ...args: unknown[]): Errand => ({
  workflowType,
  workflowId: newId(workflowType),
  args,
  deadlineMs,
  summary,
});

/** The deadline passed. `started` tells a silent server from a missing worker. */
export class Unanswered extends Error {
  constructor(readonly started: boolean) {
    super('No answer came in time.');
  }
}

/** What a failed workflow gave as its reason: our own words, from the innermost failure. */
export function failureIn(error: unknown): { type?: string; message: string } | undefined {
  if (!(error instanceof Error) || error.name !== 'WorkflowFailedError') return undefined;
  let failure: Error = error;
  while (failure.cause instanceof Error) failure = failure.cause;
  return {
    type: 'type' in failure && typeof failure.type === 'string' ? failure.type : failure.name,
    message: failure.message,
  };
}

/** Runs a short workflow on the queue that analyses cannot crowd. It expires at its deadline, so none runs late. */
export async function runErrand<T>(
  { link }: Context,
  { workflowType, workflowId, args, deadlineMs, summary }: Errand,
  result: z.ZodType<T>,
): Promise<T> {
  await link.prepare();
  const signal = AbortSignal.timeout(deadlineMs);
  let started = false;
  async function execute(client: Client): Promise<unknown> {
    if (!started) {
      const options = {
        workflowId,
        taskQueue: TOOL_QUEUE,
        args,
        staticSummary: summary,
        workflowExecutionTimeout: deadlineMs,
      };
      await client.workflow.start(workflowType, { ...options, workflowIdConflictPolicy: 'USE_EXISTING' });
      started = true;
    }
    return client.workflow.getHandle(workflowId).result();
  }
  try {
    return result.parse(await link.call(execute, { long: true, signal }));
  } catch (error) {
    throw signal.aborted || failureIn(error)?.type === 'TimeoutFailure' ? new Unanswered(started) : error;
  }
}

/** Takes what an errand left in the store because it is too large or too private for the history. */
export async function takeAnswer<T>(
  { archive }: Context,
  { workflowId }: Errand,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  const work = archive.work(workflowId);
  const answer = await work.answer(schema).read();
  await archive.store.remove(work.folder);
  return answer;
}
