import { z } from 'zod';
import { parseSettings, type Environment, type Settings } from '../config/settings.js';
import type { Method } from '../domain/analysis/methods.js';
import type { DatasetChoice } from '../domain/datasets/accession.js';
import type { DatasetSearch } from '../domain/datasets/catalogue.js';
import type { DatasetDescription, DatasetHit } from '../domain/datasets/dataset.js';
import { parseInput } from '../domain/errors.js';
import type { RunDiff } from '../domain/results/diff.js';
import type { RunStatus } from '../domain/runs/status.js';
import { asField, type SpellOption } from '../domain/text/message.js';
import type { ProbeReport } from '../domain/tools/probe.js';
import { Capacity } from '../store/capacity.js';
import { openArchive } from '../store/open.js';
import { Batch } from './batches/batch.js';
import type { BatchRow, CheckOptions } from './batches/check.js';
import { readBatchFile } from './batches/file.js';
import { checkBatch, startBatch } from './batches/start.js';
import type { Context } from './context.js';
import { describeDataset, listMethods, searchDatasets } from './lookups/catalogue.js';
import { callTool, type ToolResult } from './lookups/live-tools.js';
import { ping, probe } from './lookups/probe.js';
import { diff } from './results/diff.js';
import { listRuns, type ListFilter } from './runs/list.js';
import type { RunRequest } from './runs/requests.js';
import { rerun, rerunMany, type RerunChanges, type RerunOptions } from './runs/rerun.js';
import type { RerunSelection, Skipped } from './runs/rerun-selection.js';
import { Run, type WaitOptions } from './runs/run.js';
import { startRun } from './runs/start.js';
import { TemporalConnection } from './temporal/connection.js';
import { stageUpload, type StagedUpload, type UploadRequest } from './uploads/stage.js';

export interface ConnectOptions {
  /** The settings, by the names of their variables. `process.env` by default. */
  env?: Environment;
  /** Called once, before the first call that needs Temporal, by a host that starts a server of its own. */
  startServer?: () => Promise<void>;
  /** How messages name an option to this client's users. By default as a request's field: `idColumn`. */
  spellOption?: SpellOption;
}

export interface StartOptions {
  /** The same key with the same request returns the same work; with another request it is a `conflict`. */
  idempotencyKey?: string;
}

const owner = z.string('An owner is a string').min(1, 'An owner cannot be empty');

/** The client. It starts work and looks at it; workers do the work. */
export class ReactomeFlow {
  readonly #context: Context;

  /** @internal */
  constructor(context: Context) {
    this.#context = context;
  }

  /** The same client, seeing only this owner's runs, uploads and batches. The owner is kept as a keyed hash. */
  as(ownerId: string): ReactomeFlow {
    return new ReactomeFlow({ ...this.#context, owner: parseInput(owner, ownerId) });
  }

  searchDatasets(search: DatasetSearch): Promise<DatasetHit[]> {
    return searchDatasets(this.#context, search);
  }

  /** The service has to load the dataset, which can take minutes. If `signal` ends the wait, the load goes on. */
  describeDataset(dataset: DatasetChoice, { signal }: WaitOptions = {}): Promise<DatasetDescription> {
    return describeDataset(this.#context, dataset, signal);
  }

  methods(): Promise<Method[]> {
    return listMethods(this.#context);
  }

  /** Reads a person's files into the store, with their design if they gave one. */
  stageUpload(request: UploadRequest): Promise<StagedUpload> {
    return stageUpload(this.#context, request);
  }

  /** Starts an analysis, and returns without waiting for it. */
  async start(request: RunRequest, { idempotencyKey }: StartOptions = {}): Promise<Run> {
    return this.run(await startRun(this.#context, request, idempotencyKey));
  }

  run(runId: string): Run {
    return new Run(this.#context, runId);
  }

  list(filter: ListFilter = {}): Promise<RunStatus[]> {
    return listRuns(this.#context, filter);
  }

  callTool(name: string, args: unknown = {}): Promise<ToolResult> {
    return callTool(this.#context, name, args);
  }

  /** Rows from a table, an nf-core contrasts file or JSON. `defaults` fill what a row leaves empty. */
  readBatchFile(path: string, defaults: Record<string, unknown> = {}): Promise<BatchRow[]> {
    return readBatchFile(path, defaults, this.#context.settings.limits);
  }

  /** Checks every row, and throws a `BadRowsError` that lists all the wrong ones. It starts no analysis. */
  checkBatch(rows: BatchRow[], options: CheckOptions = {}): Promise<void> {
    return checkBatch(this.#context, rows, options);
  }

  /** Checks like `checkBatch`, which waits for each public dataset to load, and then starts the batch. */
  async startBatch(rows: BatchRow[], options: CheckOptions & StartOptions = {}): Promise<Batch> {
    return this.batch(await startBatch(this.#context, rows, options));
  }

  batch(batchId: string): Batch {
    return new Batch(this.#context, batchId);
  }

  /** Runs an ended run again, from its record. */
  async rerun(runId: string, { idempotencyKey, ...options }: RerunOptions & StartOptions = {}): Promise<Run> {
    return this.run(await rerun(this.#context, runId, options, idempotencyKey));
  }

  /** Runs several again as one batch, and says which it had to skip. */
  async rerunMany(
    selection: RerunSelection,
    { idempotencyKey, ...changes }: RerunChanges & StartOptions = {},
  ): Promise<{ batch?: Batch; skipped: Skipped[] }> {
    const { batchId, skipped } = await rerunMany(this.#context, selection, changes, idempotencyKey);
    return { batch: batchId === undefined ? undefined : this.batch(batchId), skipped };
  }

  diff(beforeRunId: string, afterRunId: string): Promise<RunDiff> {
    return diff(this.#context, beforeRunId, afterRunId);
  }

  /** Throws within seconds unless Temporal answers, and through it a worker that shares this client's store. */
  ping(): Promise<void> {
    return ping(this.#context);
  }

  probe(): Promise<ProbeReport> {
    return probe(this.#context);
  }

  /** Closes the connection, for this client and all that `as` made from it. Runs go on. */
  close(): Promise<void> {
    return this.#context.temporal.close();
  }
}

/** Checks the settings and opens the store. Temporal is reached only when a call needs it. */
export async function connect({ env = process.env, ...options }: ConnectOptions = {}): Promise<ReactomeFlow> {
  return openFlow(parseSettings(env), options);
}

/** `connect`, for a front end that has read the settings already. */
export async function openFlow(
  settings: Settings,
  { startServer, spellOption = asField }: Omit<ConnectOptions, 'env'> = {},
): Promise<ReactomeFlow> {
  const archive = await openArchive(settings);
  return new ReactomeFlow({
    settings,
    spellOption,
    archive,
    capacity: new Capacity(archive.store, settings.store),
    temporal: new TemporalConnection(settings, startServer),
  });
}
