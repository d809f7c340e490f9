import type { Settings } from '../config/settings.js';
import { StoreError } from '../domain/errors.js';
import { outcomeOf, REASONS, type Reason } from '../domain/runs/outcomes.js';
import type { Receipt, RunRecord, RunStart } from '../domain/runs/record.js';
import { uploadsIn } from '../domain/runs/request.js';
import { toMs } from '../domain/text/duration.js';
import { serviceHash, type Archive, type WorkFiles } from './archive.js';
import { releaseUpload } from './uploads.js';

export type Retention = Settings['retention'];

/** A submission that may have made a job is repeated once. */
export const SUBMISSION_ATTEMPTS = [1, 2];

const indexKeys = (archive: Archive, { owner, runId }: RunStart): { all: string; open: string } => ({
  all: archive.index('owners', owner) + runId,
  open: archive.index('open', owner) + runId,
});

/** Registers a run. If one has this id already, that one is returned. */
export async function beginRun(archive: Archive, start: RunStart): Promise<RunStart> {
  const files = archive.run(start.runId);
  const first = await files.start.settle(start);
  if (first !== start && (await files.record.read())) return first;
  await Promise.all([
    ...Object.values(indexKeys(archive, first)).map((key) => archive.store.write(key, new Uint8Array())),
    ...uploadsIn(first.request).map((uploadId) => archive.upload(uploadId).hold(first.runId).write({})),
  ]);
  return first;
}

export async function readRun(archive: Archive, runId: string): Promise<RunStart | RunRecord | undefined> {
  const files = archive.run(runId);
  // A run exists for as long as its start does: a step that was late for a deletion may still leave a record.
  const [record, start] = await Promise.all([files.record.read(), files.start.read()]);
  return start && (record ?? start);
}

/** The same, but a run whose record is damaged shows as failed, so that it can still be listed and deleted. */
export async function readRunOrDamage(archive: Archive, runId: string): Promise<RunStart | RunRecord | undefined> {
  try {
    return await readRun(archive, runId);
  } catch (error) {
    if (!(error instanceof StoreError) || error.fault !== 'corrupt') throw error;
    const start = await archive.run(runId).start.require();
    const trouble = { reason: 'store_corrupt', problem: error.message } as const;
    return { ...start, endedAt: start.createdAt, keepUntil: start.createdAt, outcome: 'failed', trouble };
  }
}

/** The ids in an index, newest first. */
export async function indexedRuns(archive: Archive, name: 'owners' | 'open', owner?: string): Promise<string[]> {
  const entries = [];
  for await (const entry of archive.store.list(archive.index(name, owner))) entries.push(entry);
  entries.sort((a, b) => b.modifiedAt.getTime() - a.modifiedAt.getTime() || b.key.localeCompare(a.key));
  return entries.map(({ key }) => key.slice(key.lastIndexOf('/') + 1));
}

async function receiptIn(work: WorkFiles): Promise<Receipt | undefined> {
  const receipt = await work.receipt.read();
  if (receipt) return { analysisId: receipt.analysisId, submittedAt: receipt.at, unconfirmed: receipt.unconfirmed };
  const attempts = await Promise.all(SUBMISSION_ATTEMPTS.map((number) => work.attempt(number).read()));
  const unconfirmed = attempts.filter(Boolean).length;
  return unconfirmed > 0 ? { unconfirmed } : undefined;
}

/** A run that ran out of time says what was wrong with the service, if anything was while it lived. */
async function outageDuring(archive: Archive, { service, createdAt }: RunStart): Promise<string> {
  const outage = service === undefined ? undefined : await archive.service(serviceHash(service)).outage.read();
  if (!outage?.sign || outage.until < Date.parse(createdAt)) return '';
  return `The service's last outage began at ${new Date(outage.since).toISOString()}: ${outage.sign}`;
}

/** Gathers what the steps left into the run's record. The first ending stands. */
export async function recordEnding(
  archive: Archive,
  start: RunStart,
  reason: Reason | undefined,
  retention: Retention,
): Promise<RunRecord> {
  const { record } = archive.run(start.runId);
  const work = archive.work(start.runId);
  // Damaged work may be the very reason for this ending, and must not keep it from being recorded.
  const salvaged = <T>(reading: Promise<T>): Promise<T | undefined> =>
    reason === 'store_corrupt' ? reading.catch(() => undefined) : reading;
  const [plan, receipt, trouble, result] = await Promise.all([
    salvaged(work.plan.read()),
    salvaged(receiptIn(work)),
    salvaged(work.trouble.read()),
    reason === undefined || reason === 'empty_result' ? work.result.read() : undefined,
  ]);
  const earlier = await record.read();
  if (earlier) return earlier;

  const ending = reason ?? (result ? undefined : 'store_corrupt');
  const problem = ending === 'deadline' ? await outageDuring(archive, start).catch(() => '') : '';
  const now = Date.now();
  const keepMs = start.request.keep === undefined ? retention.resultsMs : toMs(start.request.keep);
  return record.settle({
    ...start,
    endedAt: new Date(now).toISOString(),
    keepUntil: new Date(now + keepMs).toISOString(),
    outcome: outcomeOf(ending),
    trouble: ending && (trouble?.reason === ending ? trouble : { reason: ending, problem }),
    plan,
    receipt,
    result,
  });
}

function inputKeptUntil({ request, trouble, endedAt, keepUntil }: RunRecord, retention: Retention): string | undefined {
  if (request.keepInput) return keepUntil;
  if (!trouble || !REASONS[trouble.reason].retryable) return undefined;
  return new Date(Date.parse(endedAt) + retention.uploadsMs).toISOString();
}

async function dropWork(archive: Archive, { runId, request }: RunStart, keepInputUntil?: string): Promise<void> {
  await Promise.all([
    archive.store.remove(archive.work(runId).folder),
    archive.store.remove(archive.datasetsOf(runId)),
    ...uploadsIn(request).map((uploadId) => releaseUpload(archive, uploadId, runId, keepInputUntil)),
  ]);
}

/** Removes what only a live run needs. The index goes last, so that a sweep finishes an interrupted clean-up. */
export async function cleanUpAfter(archive: Archive, record: RunRecord, retention: Retention): Promise<void> {
  await dropWork(archive, record, inputKeptUntil(record, retention));
  if (!record.result) await archive.store.remove(archive.run(record.runId).results);
  await archive.store.remove(indexKeys(archive, record).open);
}

export async function eraseRun(archive: Archive, start: RunStart): Promise<void> {
  await dropWork(archive, start);
  if (start.key !== undefined) await archive.idempotencyKey(start.key).remove();
  await archive.store.remove(archive.run(start.runId).folder);
  await Promise.all(Object.values(indexKeys(archive, start)).map((key) => archive.store.remove(key)));
}
