import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import type { Method } from '../../domain/analysis/methods.js';
import { datasetKey } from '../../domain/datasets/accession.js';
import { FlowError, InvalidInputError, LimitError, NotFoundError } from '../../domain/errors.js';
import { explain } from '../../domain/results/to-user-view.js';
import { MOST_BATCH_ROWS } from '../../domain/runs/batch.js';
import { RunFailure } from '../../domain/runs/failure.js';
import { publicDatasetsIn, type StoredRequest } from '../../domain/runs/request.js';
import { RESULT_BYTES } from '../../store/capacity.js';
import { planFromStore } from '../../store/planning.js';
import { serviceForWorkflow, type Context } from '../context.js';
import { fetchDataset, fetchId, listMethods } from '../lookups/catalogue.js';
import type { Resolver } from '../runs/requests.js';

export interface BatchRow {
  request: unknown;
  /** Names the row in the summary, and its folder. */
  label?: string;
  /** In the file that it came from. */
  line?: number;
  /** Why the file's row could not be made into a request. */
  problem?: string;
}

export interface RowProblem {
  /** From 1. */
  row: number;
  line?: number;
  message: string;
}

/** Lists every bad row of a batch. None was started. */
export class BadRowsError extends InvalidInputError {
  readonly #problems: RowProblem[];

  constructor(problems: RowProblem[]) {
    const lines = problems.map(
      ({ row, line, message }) => `${line === undefined ? `row ${row}` : `line ${line}`}: ${message}`,
    );
    super(
      [
        `Nothing was started. ${problems.length === 1 ? 'One row is' : `${problems.length} rows are`} wrong:`,
        ...lines,
      ].join('\n'),
    );
    this.#problems = problems;
  }

  get problems(): RowProblem[] {
    return this.#problems;
  }
}

export interface CheckOptions {
  signal?: AbortSignal;
  /** Told what the check is waiting for. */
  onNews?: (news: string) => void;
}

/** The row's own fault in words, or the error again if it is not the row's. */
function faultOf(error: unknown): string {
  if (error instanceof RunFailure) return explain({ reason: error.reason, problem: error.message, ...error.detail });
  const wrong =
    error instanceof InvalidInputError ||
    error instanceof NotFoundError ||
    (error instanceof LimitError && error.limit === 'size');
  if (wrong || (error instanceof FlowError && error.code === 'service')) return error.message;
  throw error;
}

function once<T>(known: Map<string, Promise<T>>, key: string, make: () => Promise<T>): Promise<T> {
  const made = known.get(key) ?? make();
  known.set(key, made);
  return made;
}

async function methodsOnceServiceIsUp(context: Context, { signal, onNews }: CheckOptions): Promise<Method[]> {
  const [deadline, interval] = [context.settings.timeouts.runMs, context.settings.intervals.retryMs];
  for (const since = Date.now(); ;) {
    try {
      return await listMethods(context);
    } catch (error) {
      const elapsed = Date.now() - since;
      const isDown = error instanceof FlowError && error.code === 'service';
      if (!isDown || elapsed > deadline) throw error;
      onNews?.(`${error.message} Waiting for it, to check the rows.`);
      await sleep(Math.min(interval + elapsed / 2, interval * 60), undefined, { signal });
    }
  }
}

/**
 * Checks every row as its run would, with the same code. That fetches each public dataset, which the rows then
 * share. `loading` holds the workflow of each fetch until that has succeeded.
 */
export async function checkRows(
  context: Context,
  batchId: string,
  rows: BatchRow[],
  resolver: Resolver,
  { loading, ...options }: CheckOptions & { loading: Set<string> },
): Promise<StoredRequest[]> {
  if (rows.length === 0 || rows.length > MOST_BATCH_ROWS)
    throw new InvalidInputError(`A batch has 1 to ${MOST_BATCH_ROWS} rows; this has ${rows.length}.`);
  const resolved = await pMap(
    rows,
    async ({ request, problem }) => problem ?? resolver.resolve(request).catch(faultOf),
    { concurrency: 1 },
  );
  const requests = resolved.filter((request) => typeof request !== 'string');
  await context.capacity.check(requests.flatMap(({ datasets }) => datasets).length * RESULT_BYTES);

  const methods = requests.length > 0 ? await methodsOnceServiceIsUp(context, options) : [];
  const job = {
    service: await serviceForWorkflow(context),
    scope: batchId,
    forBatch: true,
    deadlineMs: context.settings.timeouts.runMs,
  };
  const [fetches, checks] = [new Map<string, Promise<void>>(), new Map<string, Promise<void>>()];

  async function check(request: StoredRequest): Promise<void> {
    for (const dataset of publicDatasetsIn(request)) {
      await once(fetches, datasetKey(dataset), async () => {
        if (await context.archive.dataset(batchId, dataset).download.read()) return;
        options.onNews?.(`Fetching ${dataset.accession}, to check its rows.`);
        loading.add(fetchId(batchId, dataset));
        await fetchDataset(context, { ...job, dataset }, options.signal);
        loading.delete(fetchId(batchId, dataset));
      });
    }
    await planFromStore(context.archive, batchId, request, methods);
  }

  const faults = await pMap(
    resolved,
    async (request) =>
      typeof request === 'string'
        ? request
        : once(checks, JSON.stringify(request), () => check(request)).then(() => undefined, faultOf),
    { concurrency: 16 },
  ).finally(async () => {
    // Once the caller has left, no load may begin after the clean-up has cancelled them.
    if (options.signal?.aborted) await Promise.allSettled(fetches.values());
  });
  const problems = faults.flatMap((message, index) =>
    message === undefined ? [] : [{ row: index + 1, line: rows[index]?.line, message }],
  );
  if (problems.length > 0) throw new BadRowsError(problems);
  return requests;
}
