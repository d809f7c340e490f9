import { z } from 'zod';
import { MOST_BATCH_ROWS } from '../domain/batch.js';
import { InvalidInputError, NotFoundError, parseInput } from '../domain/errors.js';
import { checkParameters, findMethod } from '../domain/methods.js';
import { REASONS } from '../domain/outcomes.js';
import { hasEnded, type RunRecord, type RunStart } from '../domain/record.js';
import { DEFAULT_METHOD, runOptions, uploadsIn, type StoredRequest } from '../domain/request.js';
import { RunFailure } from '../domain/run-failure.js';
import { dataType } from '../domain/samples.js';
import { indexedRuns, readRun, readRunOrDamage } from '../store/runs.js';
import { ownedBatch, runIdsOf } from './batch/batch.js';
import { claimBatch, launchBatch, type CheckedRow } from './batch/start.js';
import { listMethods } from './catalogue.js';
import { ownerHash, type Context } from './context.js';
import { claimKey } from './idempotency.js';
import { Resolver } from './requests.js';
import { endedRun } from './run.js';
import { launch, resume } from './start.js';
import { matrixFiles } from './uploads.js';
import { hasFlags } from './wording.js';

/** What to do differently. Parameters are laid over the earlier ones. */
export type RerunChanges = z.infer<typeof runOptions>;

/** For one run, also the files that take the place of its upload. */
export const rerunOptions = runOptions.extend(matrixFiles.partial().shape);
export type RerunOptions = z.infer<typeof rerunOptions>;

export const rerunSelection = z.union(
  [
    z.strictObject({ batch: z.string(), failedOnly: z.boolean().optional() }),
    z.strictObject({ olderThanRelease: z.int().min(1) }),
  ],
  'Select a batch, or a release as a whole number',
);
export type RerunSelection = z.infer<typeof rerunSelection>;

export interface Skipped {
  runId: string;
  message: string;
}

const uploadGone = (context: Context): string =>
  `Its upload has been deleted. Give the file again${hasFlags(context) ? ': rerun this run with --matrix FILE --samples FILE' : ', and start a new run'}.`;

/** The design that a run settled on is repeated, even if the dataset has come to suggest another. */
function requestAgain({ request, plan }: RunRecord, changes: RerunChanges): StoredRequest {
  const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
  return {
    ...request,
    ...given,
    parameters: { ...request.parameters, ...changes.parameters },
    datasets: request.datasets.map((dataset, index) => {
      // A dataset's own value would beat the new one.
      const own = Object.entries(dataset.parameters ?? {}).filter(([name]) => !(name in (changes.parameters ?? {})));
      return { ...dataset, ...plan?.datasets[index]?.comparison, parameters: Object.fromEntries(own) };
    }),
  };
}

async function hasItsUploads({ archive }: Context, request: StoredRequest): Promise<boolean> {
  return (await Promise.all(uploadsIn(request).map((uploadId) => archive.upload(uploadId).upload.read()))).every(
    Boolean,
  );
}

async function withNewUpload(
  resolver: Resolver,
  record: RunRecord,
  request: StoredRequest,
  files: object,
): Promise<StoredRequest> {
  const [old, ...others] = uploadsIn(request);
  if (old === undefined || others.length > 0)
    throw new InvalidInputError('A file can only take the place of the one upload of a run. Start a new run instead.');
  const place = request.datasets.findIndex((dataset) => 'upload' in dataset);
  const type = dataType.safeParse(record.plan?.datasets[place]?.type).data;
  const [upload = old] = uploadsIn(await resolver.resolve({ type, ...files }));
  return {
    ...request,
    datasets: request.datasets.map((dataset) => ('upload' in dataset ? { ...dataset, upload } : dataset)),
  };
}

export async function rerun(context: Context, runId: string, input: unknown, idempotencyKey?: string): Promise<string> {
  const options = parseInput(rerunOptions, input);
  const claim = await claimKey(context, idempotencyKey, 'run', [{ ...options, rerunOf: runId }]);
  // By now the first run, or its upload, may be gone.
  const earlier = claim.earlier === undefined ? undefined : await readRun(context.archive, claim.earlier);
  if (earlier) {
    if (!hasEnded(earlier) && !(await context.link.describe(earlier.runId))) await resume(context, earlier);
    return earlier.runId;
  }
  const files = matrixFiles.partial().strip().parse(options);
  const record = await endedRun(context, runId);
  const resolver = new Resolver(context);
  try {
    let request = requestAgain(record, runOptions.strip().parse(options));
    if (Object.values(files).some((value) => value !== undefined))
      request = await withNewUpload(resolver, record, request, files);
    if (!(await hasItsUploads(context, request)))
      throw new InvalidInputError(`${runId} cannot be rerun. ${uploadGone(context)}`);
    return await launch(context, request, { owner: record.owner, rerunOf: runId, claim });
  } finally {
    await resolver.discardUnused();
  }
}

type Selected = { record: RunRecord; label?: string }[];

async function rowsOfBatch(
  context: Context,
  batchId: string,
  failedOnly: boolean,
  skipped: Skipped[],
): Promise<Selected> {
  const batch = await ownedBatch(context, batchId);
  const selected: Selected = [];
  for (const [row, runId] of runIdsOf(batch).entries()) {
    const record = await readRun(context.archive, runId);
    if (!record || !hasEnded(record))
      skipped.push({ runId, message: record ? 'It has not ended.' : 'It was deleted or has expired.' });
    else if (!failedOnly || (record.trouble && REASONS[record.trouble.reason].retryable))
      selected.push({ record, label: batch.rows[row]?.label });
  }
  return selected;
}

const analysisOf = ({ plan }: RunRecord): string =>
  JSON.stringify([
    plan?.method,
    plan?.parameters,
    plan?.datasets.map(({ parameters, design }) => [parameters, design]),
  ]);

/** Complete runs of an older release, less those with a rerun that is live, recent enough, or the same analysis. */
async function runsOlderThan(context: Context, release: number, rerunAs: string): Promise<Selected> {
  const owner = context.owner === undefined ? undefined : await ownerHash(context);
  const runs = new Map<string, RunStart | RunRecord>();
  for (const runId of (await indexedRuns(context.archive, 'owners', owner)).reverse()) {
    const run = await readRunOrDamage(context.archive, runId);
    // What an earlier attempt at this batch stored must not change the selection.
    if (run && run.batchId !== rerunAs) runs.set(runId, run);
  }
  const isOld = (run: RunRecord): boolean =>
    run.outcome === 'complete' && Number.parseInt(run.result?.release ?? '') < release;
  const parentOf = ({ rerunOf }: RunStart): RunStart | RunRecord | undefined => runs.get(rerunOf ?? '');

  const replaced = new Set<string>();
  for (const run of runs.values()) {
    if (hasEnded(run) && run.outcome !== 'complete') continue;
    for (let earlier = parentOf(run); earlier && hasEnded(earlier); earlier = parentOf(earlier)) {
      if (!hasEnded(run) || !isOld(run) || analysisOf(run) === analysisOf(earlier)) replaced.add(earlier.runId);
    }
  }
  return [...runs.values()]
    .filter(hasEnded)
    .filter((run) => isOld(run) && !replaced.has(run.runId))
    .map((record) => ({ record, label: record.runId }));
}

/** A mistyped method would otherwise show only after every row had loaded its dataset. */
async function checkMethods(context: Context, rows: CheckedRow[]): Promise<void> {
  const methods = await listMethods(context);
  for (const { request, rerunOf } of rows) {
    try {
      checkParameters(findMethod(methods, request.method ?? DEFAULT_METHOD), request.parameters ?? {}, 'request');
    } catch (error) {
      if (!(error instanceof RunFailure)) throw error;
      throw new InvalidInputError(
        `Nothing was started. For ${rerunOf}: ${error.message} ${error.detail.specifics ?? ''}`.trim(),
      );
    }
  }
}

async function rowsToRerun(
  context: Context,
  selection: RerunSelection,
  changes: RerunChanges,
  batchId: string,
): Promise<{ rows: CheckedRow[]; skipped: Skipped[] }> {
  const skipped: Skipped[] = [];
  const selected = await ('batch' in selection
    ? rowsOfBatch(context, selection.batch, selection.failedOnly ?? false, skipped)
    : runsOlderThan(context, selection.olderThanRelease, batchId));
  const rows: CheckedRow[] = [];
  for (const { record, label } of selected) {
    const request = requestAgain(record, changes);
    if (!(await hasItsUploads(context, request))) skipped.push({ runId: record.runId, message: uploadGone(context) });
    else if (rows.length === MOST_BATCH_ROWS)
      skipped.push({ runId: record.runId, message: 'The batch is full. Rerun again when it has started.' });
    else rows.push({ request, label, owner: record.owner, rerunOf: record.runId });
  }
  return { rows, skipped };
}

/** For a repeated request: the runs of the selection that its batch does not rerun. */
async function leftOut(context: Context, selection: RerunSelection, batchId: string): Promise<Skipped[]> {
  const taken = new Set<string | undefined>();
  for (const runId of runIdsOf(await ownedBatch(context, batchId)))
    taken.add((await readRun(context.archive, runId))?.rerunOf);
  if ('batch' in selection && !(await context.archive.batch(selection.batch).read())) return [];
  const { rows, skipped } = await rowsToRerun(context, selection, {}, batchId);
  const late = rows.map(({ rerunOf = '' }) => ({ runId: rerunOf, message: 'It is not in the batch of this key.' }));
  return [...skipped, ...late].filter(({ runId }) => !taken.has(runId));
}

/** Reruns several runs as one new batch. There is none if nothing was selected that can be rerun. */
export async function rerunMany(
  context: Context,
  selecting: unknown,
  changing: unknown,
  idempotencyKey?: string,
): Promise<{ batchId?: string; skipped: Skipped[] }> {
  const [selection, changes] = [parseInput(rerunSelection, selecting), parseInput(runOptions, changing)];
  const { batchId, started, key } = await claimBatch(context, idempotencyKey, [{ ...changes, rerunOf: selection }]);
  if (started) return { batchId, skipped: await leftOut(context, selection, batchId) };
  try {
    const { rows, skipped } = await rowsToRerun(context, selection, changes, batchId);
    if (rows.length === 0) return { skipped };
    if (changes.method !== undefined || changes.parameters !== undefined) await checkMethods(context, rows);
    await launchBatch(context, batchId, rows);
    return { batchId, skipped };
  } catch (error) {
    if (error instanceof InvalidInputError || error instanceof NotFoundError) await key.release();
    throw error;
  }
}
