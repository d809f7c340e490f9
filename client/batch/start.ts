import pMap from 'p-map';
import type { BatchRecord } from '../../domain/batch.js';
import { newId } from '../../domain/ids.js';
import type { RunStart } from '../../domain/record.js';
import { ANALYSIS_QUEUE, rowRunId, type BatchInput } from '../../domain/temporal-names.js';
import { RESULT_BYTES } from '../../store/capacity.js';
import { beginRun } from '../../store/runs.js';
import { checkIsHere, ownerHash, whereabouts, type Context } from '../context.js';
import { claimKey } from '../idempotency.js';
import { withinLiveLimit } from '../live-runs.js';
import { Resolver } from '../requests.js';
import { checkRows, type BatchRow, type CheckOptions } from './check.js';

export type CheckedRow = Pick<RunStart, 'request' | 'rerunOf'> & { owner?: string; label?: string };

async function startBatchWorkflow({ archive, link }: Context, { batchId, owner, rows }: BatchRecord): Promise<void> {
  const input: BatchInput = { store: await archive.id(), rows: rows.length, owner };
  await link.call((client) =>
    client.workflow.start('batch', {
      workflowId: batchId,
      workflowIdConflictPolicy: 'USE_EXISTING',
      taskQueue: ANALYSIS_QUEUE,
      staticSummary: `Batch of ${rows.length} analyses`,
      args: [input],
    }),
  );
}

/** Starts the workflow of a batch whose client died between storing and starting it. */
export async function resumeBatch(context: Context, batch: BatchRecord): Promise<void> {
  const last = await context.archive.run(rowRunId(batch.batchId, batch.rows.length - 1)).start.read();
  if (last) checkIsHere(context, last);
  await startBatchWorkflow(context, batch);
}

/** Stores each row as a run, then the batch, then starts it. A batch in the store therefore has all its rows. */
export async function launchBatch(context: Context, batchId: string, rows: CheckedRow[]): Promise<void> {
  const { archive, capacity, link } = context;
  await capacity.reserve(rows.flatMap(({ request }) => request.datasets).length * RESULT_BYTES);
  await link.reach();
  const shared = { batchId, createdAt: new Date().toISOString(), owner: await ownerHash(context) };
  const place = whereabouts(context);
  const begin = ({ request, rerunOf, owner = shared.owner }: CheckedRow, row: number): Promise<unknown> =>
    beginRun(archive, { ...shared, runId: rowRunId(batchId, row), owner, request, ...place, rerunOf });
  await withinLiveLimit(context, batchId, () => pMap(rows, begin, { concurrency: 16 }));
  await startBatchWorkflow(
    context,
    await archive.batch(batchId).settle({ ...shared, rows: rows.map(({ label }) => ({ label })) }),
  );
}

/** Checks the rows and hands them to `use`. Whatever the check stored goes again, unless a batch now needs it. */
async function withCheckedRows(
  context: Context,
  batchId: string,
  rows: BatchRow[],
  options: CheckOptions,
  use: (rows: CheckedRow[]) => Promise<void>,
): Promise<void> {
  const { archive } = context;
  // The check loads datasets at the service, which an owner at the limit has no claim to.
  await withinLiveLimit(context, batchId, () => Promise.resolve());
  const resolver = new Resolver(context);
  try {
    const requests = await checkRows(context, batchId, rows, resolver, options);
    await use(requests.map((request, row) => ({ request, label: rows[row]?.label })));
  } finally {
    await resolver.discardUnused();
    if (!(await archive.batch(batchId).read())) await archive.store.remove(archive.datasetsOf(batchId));
  }
}

export const checkBatch = (context: Context, rows: BatchRow[], options: CheckOptions): Promise<void> =>
  withCheckedRows(context, newId('batch'), rows, options, () => Promise.resolve());

export async function startBatch(
  context: Context,
  rows: BatchRow[],
  { idempotencyKey, ...options }: CheckOptions & { idempotencyKey?: string },
): Promise<string> {
  const claim = await claimKey(
    context,
    idempotencyKey,
    'batch',
    rows.map(({ request }) => request),
  );
  const earlier = claim.earlier === undefined ? undefined : await context.archive.batch(claim.earlier).read();
  if (earlier) {
    if (!(await context.link.describe(earlier.batchId))) await resumeBatch(context, earlier);
    return earlier.batchId;
  }
  let batchId = claim.earlier ?? newId('batch');
  await withCheckedRows(context, batchId, rows, options, async (checked) =>
    launchBatch(context, (batchId = await claim.settle(batchId)), checked),
  );
  return batchId;
}
