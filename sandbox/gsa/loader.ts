import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import type { Catalogue, Dataset, Summary } from './catalogue.js';
import { applyFault, FaultList, type JobFault } from './faults.js';
import { ParameterList, toRecord } from './parameters.js';
import { JobFailure, type Job, type JobRecord, type Queue } from './queue.js';
import { idReply, json, parseBody, HttpError, reply, type Reply } from './reply.js';
import { loadTimeline } from './timeline.js';

export interface Load extends JobRecord {
  source: string;
  parameters: Record<string, string>;
  /** The id under which the dataset is stored; null if there is no such dataset. */
  datasetId: string | null;
}

/** A number is the duration of a dataset's first load. A function gives the duration of every load. */
export type LoadMs = number | (() => number);

/** The `/data` endpoints. A loaded dataset is kept until `expire` is called. */
export class Loader {
  readonly log: Load[] = [];
  readonly faults = new FaultList<z.output<typeof JobFault>, Load>();
  private readonly summaries = new Map<string, Summary>();
  private readonly matrices = new Map<string, () => string>();

  constructor(
    private readonly catalogue: Catalogue,
    readonly queue: Queue,
    private readonly loadMs: LoadMs,
  ) {}

  load(source: string, body: Buffer): Reply {
    const parameters = toRecord(parseBody(ParameterList, body));
    if (this.queue.full) throw new HttpError(503, 'The number of loading requests is currently too high.');
    const id = randomUUID();
    const record: Load = { id, at: Date.now(), endedAt: null, status: 'queued', source, parameters, datasetId: null };
    this.queue.add(applyFault(this.createJob(record), this.faults.take(record)));
    this.log.push(record);
    return idReply(id);
  }

  status(id: string): Reply {
    const status = this.queue.status(id);
    if (!status) throw new HttpError(404, 'Unknown identifier');
    if (status.description === 'Queued') return json({ id, ...status });
    const datasetId = status.status === 'complete' ? this.log.findLast((load) => load.id === id)?.datasetId : null;
    return json({ id, ...status, ...(status.status === 'failed' && { completed: 0 }), dataset_id: datasetId });
  }

  summary(id: string): Reply {
    const summary = this.summaries.get(id);
    if (!summary) throw new HttpError(404, 'Unknown identifier passed.');
    return json({ id, ...summary });
  }

  download(id: string, format: string | null): Reply {
    if (format !== 'expr' && format !== 'meta') throw new HttpError(400, "'format' must be one of ['meta', 'expr']");
    const summary = this.summaries.get(id);
    const text = format === 'expr' ? this.matrix(id) : summary && sampleTable(summary);
    if (text === undefined) throw new HttpError(404, 'Failed to retrieve dataset. It must be loaded first.');
    return reply('text/plain', text);
  }

  matrix(id: string): string | undefined {
    return this.matrices.get(id)?.();
  }

  expire(id: string, what: 'summary' | 'matrix' | 'both'): void {
    if (what !== 'matrix') this.summaries.delete(id);
    if (what !== 'summary') this.matrices.delete(id);
  }

  private createJob(record: Load): Job {
    let dataset: Dataset;
    try {
      dataset = this.catalogue.find(record.source, record.parameters);
    } catch (error) {
      if (!(error instanceof JobFailure)) throw error;
      return { record, stages: [], finalStatus: { status: 'failed', description: error.message, completed: 0 } };
    }
    const { id, summary, matrix } = dataset;
    record.datasetId = id;
    const stored = this.summaries.has(id) && this.matrices.has(id);
    return {
      record,
      stages: loadTimeline(
        record.source,
        id,
        typeof this.loadMs === 'function' ? this.loadMs() : stored ? 0 : this.loadMs,
      ),
      finalStatus: { status: 'complete', description: `Dataset ${id} available.`, completed: 1 },
      onComplete: () => {
        this.summaries.set(id, summary);
        this.matrices.set(id, matrix);
      },
    };
  }
}

function sampleTable({ sample_ids, sample_metadata }: Summary): string {
  const factors = sample_metadata ?? [];
  const rows = (sample_ids ?? []).map((sample, at) => [sample, ...factors.map(({ values }) => values[at])]);
  return [['Sample Id', ...factors.map(({ name }) => name)], ...rows].map((row) => row.join('\t')).join('\n');
}
