import { createHmac, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { plan, type Plan } from '../domain/analysis/plan.js';
import { datasetKey, type PublicDataset } from '../domain/datasets/accession.js';
import {
  downloadedMatrix,
  summary,
  upload,
  type DownloadedMatrix,
  type Summary,
  type Upload,
} from '../domain/datasets/dataset.js';
import { batchRecord, type BatchRecord } from '../domain/runs/batch.js';
import { storedResult, runRecord, runStart, recordedFailure } from '../domain/runs/record.js';
import type { StoredResult, RunRecord, RunStart, RecordedFailure } from '../domain/runs/record.js';
import { storedRequest, type StoredRequest } from '../domain/runs/stored-request.js';
import { stored } from '../domain/stored.js';
import { messageSchema, type Message } from '../domain/text/message.js';
import { Document, sha256 } from './document.js';
import type { Store } from './store.js';

/** The owner of what is made without one: on the command line, or straight in Temporal. */
export const NO_OWNER = 'none';

/** A submission that may have made a job is repeated once. */
export const SUBMISSION_ATTEMPTS = [1, 2];

const identity = stored({ id: z.string(), secret: z.string() });
const moment = stored({ at: z.iso.datetime() });
const attempt = moment.extend({ by: z.string().optional() });
const accepted = moment.extend({ analysisId: z.string(), unconfirmed: z.number() });
const hold = stored({ until: z.iso.datetime().optional() });
const claim = stored({ id: z.string(), requestHash: z.string() });
const outage = stored({ since: z.number(), until: z.number(), sign: z.string().optional() });

export interface RunFiles {
  folder: string;
  results: string;
  start: Document<RunStart>;
  record: Document<RunRecord>;
}

/** What a workflow's steps leave for each other. It goes when the workflow ends. */
export interface WorkFiles {
  folder: string;
  plan: Document<Plan>;
  /** Written before a submission, and removed if that surely made no job. */
  attempt: (number: number) => Document<z.infer<typeof attempt>>;
  receipt: Document<z.infer<typeof accepted>>;
  result: Document<StoredResult>;
  failure: Document<RecordedFailure>;
  /** A batch check's input, and for each request what is wrong with it. */
  requests: Document<StoredRequest[]>;
  problems: Document<(Message | null)[]>;
  cancellation: Document<z.infer<typeof moment>>;
  answer: <T>(schema: z.ZodType<T>) => Document<T>;
}

export interface DatasetFiles {
  summary: Document<Summary>;
  download: Document<DownloadedMatrix>;
  /** Why a batch's check could not load it. */
  failure: Document<string>;
  matrixKey: string;
}

export interface UploadFiles {
  folder: string;
  holds: string;
  upload: Document<Upload>;
  matrixKey: string;
  /** A run's claim on the upload: with no `until` while the run lives. */
  hold: (runId: string) => Document<z.infer<typeof hold>>;
}

export interface ServiceFiles {
  address: Document<string>;
  outage: Document<z.infer<typeof outage>>;
}

export const serviceHash = (address: string): string => sha256(address).slice(0, 12);

/** The layout of a store: each document's key and schema. */
export class Archive {
  #identity?: z.infer<typeof identity>;
  readonly #services = new Map<string, string>();

  constructor(readonly store: Store) {}

  /** Identifies this store. */
  async id(): Promise<string> {
    return (await this.#identify()).id;
  }

  /** A hash that cannot be tested against guesses without the store's secret. */
  async keyedHash(...parts: string[]): Promise<string> {
    const { secret } = await this.#identify();
    return createHmac('sha256', secret).update(JSON.stringify(parts)).digest('hex').slice(0, 32);
  }

  run(runId: string): RunFiles {
    const folder = `runs/${runId}/`;
    return {
      folder,
      results: `${folder}results/`,
      start: this.#document(`${folder}start.json`, runStart),
      record: this.#document(`${folder}record.json`, runRecord),
    };
  }

  work(workflowId: string): WorkFiles {
    const folder = `work/${workflowId}/`;
    return {
      folder,
      plan: this.#document(`${folder}plan.json`, plan),
      attempt: (number) => this.#document(`${folder}attempt-${number}.json`, attempt),
      receipt: this.#document(`${folder}receipt.json`, accepted),
      result: this.#document(`${folder}result.json`, storedResult),
      failure: this.#document(`${folder}trouble.json`, recordedFailure),
      requests: this.#document(`${folder}requests.json`, z.array(storedRequest)),
      problems: this.#document(`${folder}problems.json`, z.array(messageSchema.nullable())),
      cancellation: this.#document(`${folder}cancellation.json`, moment),
      answer: (schema) => this.#document(`${folder}answer.json`, schema),
    };
  }

  /** A scope is the run or the batch for which public datasets were fetched. */
  datasetsOf(scope: string): string {
    return `datasets/${scope}/`;
  }

  dataset(scope: string, dataset: PublicDataset): DatasetFiles {
    const folder = `${this.datasetsOf(scope)}${datasetKey(dataset)}/`;
    return {
      summary: this.#document(`${folder}summary.json`, summary),
      download: this.#document(`${folder}matrix.json`, downloadedMatrix),
      failure: this.#document(`${folder}failure.json`, z.string()),
      matrixKey: `${folder}matrix.tsv.gz`,
    };
  }

  upload(uploadId: string): UploadFiles {
    const folder = `uploads/${uploadId}/`;
    return {
      folder,
      holds: `${folder}holds/`,
      upload: this.#document(`${folder}upload.json`, upload),
      matrixKey: `${folder}matrix.tsv.gz`,
      hold: (runId) => this.#document(`${folder}holds/${runId}`, hold),
    };
  }

  batch(batchId: string): Document<BatchRecord> {
    return this.#document(`batches/${batchId}.json`, batchRecord);
  }

  idempotencyKey(hash: string): Document<z.infer<typeof claim>> {
    return this.#document(`keys/${hash}.json`, claim);
  }

  /** Empty files named after runs: `owners` has all of them, and `open` those not yet cleaned up after. */
  index(name: 'owners' | 'open', owner?: string): string {
    return owner === undefined ? `${name}/` : `${name}/${owner}/`;
  }

  service(hash: string): ServiceFiles {
    return {
      address: this.#document(`services/${hash}/address.json`, z.string()),
      outage: this.#document(`services/${hash}/outage.json`, outage),
    };
  }

  /** An address may hold credentials, so workflows know it by the hash that this returns. */
  async registerService(address: string): Promise<string> {
    const hash = serviceHash(address);
    if (!this.#services.has(hash)) await this.service(hash).address.create(address);
    this.#services.set(hash, address);
    return hash;
  }

  async serviceAddress(hash: string): Promise<string> {
    const address = this.#services.get(hash) ?? (await this.service(hash).address.require());
    this.#services.set(hash, address);
    return address;
  }

  async #identify(): Promise<z.infer<typeof identity>> {
    const document = this.#document('store.json', identity);
    return (this.#identity ??=
      (await document.read()) ??
      (await document.createOrRead({ id: randomBytes(6).toString('hex'), secret: randomBytes(32).toString('hex') })));
  }

  #document<T>(key: string, schema: z.ZodType<T>): Document<T> {
    return new Document(this.store, key, schema);
  }
}
