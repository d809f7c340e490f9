import { z } from 'zod';
import type { Method } from '../../domain/analysis/methods.js';
import { datasetChoice, datasetKey } from '../../domain/datasets/accession.js';
import { datasetHits, datasetSearch, methodList, type CatalogueQuestion } from '../../domain/datasets/catalogue.js';
import { describeSummary, type DatasetDescription, type DatasetHit } from '../../domain/datasets/dataset.js';
import { FlowError, parseInput, UnreachableError } from '../../domain/errors.js';
import { withSource } from '../../domain/runs/request.js';
import { workflowStart, type WorkflowStart } from '../../domain/temporal/contract.js';
import { ownerFilter, serviceForWorkflow, type Context } from '../context.js';
import { asFlowError, failureIn } from '../temporal/failures.js';
import { waitForLoad } from '../temporal/loads.js';
import { runShortWorkflow, shortWorkflow, takeAnswer } from '../temporal/short-workflow.js';
import { ping, storeMismatch } from './probe.js';

const DESCRIBE_DEADLINE_MS = 30 * 60_000;

async function ask<T>(context: Context, question: CatalogueQuestion, schema: z.ZodType<T>): Promise<T> {
  const summary = question.search ? 'Search for datasets' : 'List the methods';
  const service = await serviceForWorkflow(context);
  const workflow = shortWorkflow('catalogue', summary, context.settings.timeouts.toolMs, { ...question, service });
  try {
    await runShortWorkflow(context, workflow, z.unknown());
  } catch (error) {
    if (!(error instanceof UnreachableError && error.missing === 'worker')) throw asFlowError(error);
    await ping(context);
    throw new FlowError('service', 'ReactomeGSA did not answer in time.');
  }
  const answer = await takeAnswer(context, workflow, schema);
  if (answer === undefined) throw storeMismatch(context);
  return answer;
}

export const listMethods = (context: Context): Promise<Method[]> => ask(context, {}, methodList);

export const searchDatasets = async (context: Context, search: unknown): Promise<DatasetHit[]> =>
  ask(context, { search: parseInput(datasetSearch, search) }, datasetHits);

/** Callers that want the same dataset share the workflow. */
async function load(context: Context, workflow: WorkflowStart, signal?: AbortSignal): Promise<void> {
  const last = await context.temporal.describe(workflow.workflowId);
  const sinceEnd = Date.now() - (last?.closeTime?.getTime() ?? 0);
  if (last?.status.name !== 'FAILED' || sinceEnd > context.settings.intervals.reloadMs)
    await context.temporal.start(workflow);
  await waitForLoad(context, workflow, { signal, wantedLater: true }).catch((error: unknown) => {
    // Another caller gave it up.
    if (failureIn(error)?.type === 'CancelledFailure') return load(context, workflow, signal);
    throw asFlowError(error);
  });
}

export async function describeDataset(
  context: Context,
  choice: unknown,
  signal?: AbortSignal,
): Promise<DatasetDescription> {
  const dataset = withSource(parseInput(datasetChoice, choice));
  const [service, owner] = [await serviceForWorkflow(context), await ownerFilter(context)];
  const scope = `described-${service ?? 'by-workers'}`;
  const { summary } = context.archive.dataset(scope, dataset);
  if (!(await summary.read())) {
    const input = { service, scope, dataset, owner, forBatch: false, deadlineMs: DESCRIBE_DEADLINE_MS };
    const id = `dataset-${datasetKey(dataset)}-${scope}`;
    await load(context, workflowStart('dataset', id, `Fetch ${dataset.accession}`, input), signal);
  }
  const found = await summary.read();
  if (!found) throw storeMismatch(context);
  return describeSummary(dataset, found);
}
