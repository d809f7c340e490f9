import type { Client } from '@temporalio/client';
import { z } from 'zod';
import type { Method } from '../../domain/analysis/methods.js';
import { datasetChoice, datasetKey, type PublicDataset } from '../../domain/datasets/accession.js';
import {
  datasetHits,
  datasetSearch,
  methodList,
  type CatalogueQuestion,
  type DatasetErrand,
} from '../../domain/datasets/catalogue.js';
import { describeSummary, type DatasetDescription, type DatasetHit } from '../../domain/datasets/dataset.js';
import { FlowError, InvalidInputError, parseInput } from '../../domain/errors.js';
import { isReason, REASONS } from '../../domain/runs/outcomes.js';
import { withSource } from '../../domain/runs/request.js';
import { ANALYSIS_QUEUE } from '../../domain/temporal/contract.js';
import { serviceForWorkflow, type Context } from '../context.js';
import { whenLoadMayBegin } from '../runs/live-limit.js';
import { errand, failureIn, runErrand, takeAnswer, Unanswered } from '../temporal/short-workflow.js';
import { otherStore, ping } from './probe.js';

const DESCRIBE_DEADLINE_MS = 30 * 60_000;
const FAILURE_STANDS_FOR_RETRIES = 300;

function serviceError(error: unknown): unknown {
  const failure = failureIn(error);
  if (!failure) return error;
  const wrongInput = isReason(failure.type) && REASONS[failure.type].outcome === 'rejected';
  return wrongInput ? new InvalidInputError(failure.message) : new FlowError('service', failure.message);
}

async function ask<T>(context: Context, question: CatalogueQuestion, schema: z.ZodType<T>): Promise<T> {
  const summary = question.search ? 'Search for datasets' : 'List the methods';
  const asked = errand('catalogue', summary, context.settings.timeouts.toolMs, {
    ...question,
    service: await serviceForWorkflow(context),
  });
  try {
    await runErrand(context, asked, z.unknown());
  } catch (error) {
    if (!(error instanceof Unanswered)) throw serviceError(error);
    await ping(context);
    throw new FlowError('service', 'ReactomeGSA did not answer in time.');
  }
  const answer = await takeAnswer(context, asked, schema);
  if (answer === undefined) throw otherStore(context);
  return answer;
}

export const listMethods = (context: Context): Promise<Method[]> => ask(context, {}, methodList);

export const searchDatasets = async (context: Context, search: unknown): Promise<DatasetHit[]> =>
  ask(context, { search: parseInput(datasetSearch, search) }, datasetHits);

export const fetchId = (scope: string, dataset: PublicDataset): string => `dataset-${datasetKey(dataset)}-${scope}`;

/** Has a worker fetch a public dataset into the store. Callers that want the same one share the workflow. */
export async function fetchDataset(context: Context, job: DatasetErrand, signal?: AbortSignal): Promise<void> {
  const { link, settings } = context;
  const workflowId = fetchId(job.scope, job.dataset);
  const options = {
    workflowId,
    taskQueue: ANALYSIS_QUEUE,
    args: [job],
    staticSummary: `Fetch ${job.dataset.accession}`,
  };
  // A caller that could not wait for a load learns of its failure at the next call, instead of starting it again.
  const last = await link.describe(workflowId);
  const sinceEnd = Date.now() - (last?.closeTime?.getTime() ?? 0);
  const justFailed =
    last?.status.name === 'FAILED' && sinceEnd <= FAILURE_STANDS_FOR_RETRIES * settings.intervals.retryMs;
  if (last?.status.name !== 'RUNNING' && !justFailed) {
    await whenLoadMayBegin(context, { workflowId, forBatch: job.forBatch, signal }, async () => {
      // A description's load is wanted by the next call. A batch's is not.
      if (job.forBatch) signal?.throwIfAborted();
      await link.call((client) =>
        client.workflow.start('dataset', { ...options, workflowIdConflictPolicy: 'USE_EXISTING' }),
      );
    });
  }
  const done = (client: Client): Promise<unknown> => client.workflow.getHandle(workflowId).result();
  await link.call(done, { long: true, signal }).catch((error: unknown) => {
    throw serviceError(error);
  });
}

/** If `signal` stops the wait, a load that has begun goes on, and a later call finds it done. */
export async function describeDataset(
  context: Context,
  choice: unknown,
  signal?: AbortSignal,
): Promise<DatasetDescription> {
  const dataset: PublicDataset = withSource(parseInput(datasetChoice, choice));
  const service = await serviceForWorkflow(context);
  const scope = `described-${service ?? 'by-workers'}`;
  const { summary } = context.archive.dataset(scope, dataset);
  if (!(await summary.read()))
    await fetchDataset(context, { service, scope, dataset, forBatch: false, deadlineMs: DESCRIBE_DEADLINE_MS }, signal);
  const found = await summary.read();
  if (!found) throw otherStore(context);
  return describeSummary(dataset, found);
}
