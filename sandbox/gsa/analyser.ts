import { createHash, randomBytes, randomUUID } from 'node:crypto';
import type { z } from 'zod';
import { applyFault, FaultList, type JobFault } from './faults.js';
import type { GenomeOptions } from './genome.js';
import { headerOf } from './matrix.js';
import { isOn } from './parameters.js';
import { JobFailure, type Job, type JobRecord, type Queue } from './queue.js';
import { idReply, json, HttpError, reply, type Reply } from './reply.js';
import { computeResult, type AnalysisInput, type ComputedResult } from './result.js';
import { analysisTimeline, type Stage } from './timeline.js';

export interface AnalyserOptions extends GenomeOptions {
  /** The label that results carry as their Reactome release. */
  release?: string;
  analysisMs?: number | ((method: string) => number);
  /** Replaces the built-in stages and `analysisMs`. The job ends at the last stage's `atMs`. */
  timeline?: (method: string) => Stage[];
}

export interface Submission extends JobRecord {
  method: string;
  parameters: Record<string, string>;
  datasets: (Omit<AnalysisInput['datasets'][number], 'data'> & {
    sha256: string;
    bytes: number;
    /** The matrix's sample names, in column order. */
    header: string[];
  })[];
  /** The token of its Pathway Browser link. */
  token: string;
}

export interface GsaResult extends ComputedResult {
  release: string;
  reactome_links: { url: string; name: string; token: string; description: string }[] | null;
}

/** Changes a result in place, or returns another object to send instead. */
export type ResultEdit = (result: GsaResult) => unknown;

const REPORTS = [
  { extension: 'xlsx', name: 'MS Excel Report (xlsx)', mimetype: 'application/xlsx' },
  { extension: 'pdf', name: 'PDF Report', mimetype: 'application/pdf' },
  { extension: 'r', name: 'R Script', mimetype: 'text/plain' },
];

/** The analysis endpoints. A result is computed on submission and served once its job ends. */
export class Analyser {
  readonly log: Submission[] = [];
  readonly faults = new FaultList<z.output<typeof JobFault>, Submission>();
  readonly edits = new FaultList<ResultEdit, Submission>();
  release: string;
  /** Each result's JSON members. Equal ones are stored once, to save memory over many identical runs. */
  private readonly results = new Map<string, string[]>();
  private readonly members = new Map<string, string>();

  constructor(
    readonly queue: Queue,
    private readonly options: AnalyserOptions,
  ) {
    this.release = options.release ?? 'sandbox';
  }

  submit(input: AnalysisInput, origin: string): Reply {
    if (this.queue.full) throw new HttpError(503, 'The number of analysis requests is currently too high.');
    const record = toSubmission(input);
    this.queue.add(applyFault(this.createJob(record, input, origin), this.faults.take(record)));
    this.log.push(record);
    return idReply(record.id);
  }

  status(id: string): Reply {
    const status = this.queue.status(id);
    if (!status) throw new HttpError(404, 'Unknown identifier');
    return json({ id, ...status });
  }

  /** The id may end in a report's extension. Any other extension is ignored. */
  result(file: string): Reply {
    const [id = '', extension] = file.split('.');
    const status = this.queue.status(id);
    if (!status) throw new HttpError(404, 'Unknown analysis identifier passed.');
    const members = this.results.get(id);
    const report = REPORTS.find((report) => report.extension === extension);
    if (status.status !== 'complete' || !members || (report && !this.hasReports(id))) {
      throw new HttpError(406, 'Analysis is not complete.');
    }
    if (report) return reply(report.mimetype, 'A sandbox placeholder for a report.\n');
    return reply('application/json', `{${members.join(',')}}`);
  }

  reportStatus(id: string, origin: string): Reply {
    if (!this.hasReports(id)) throw new HttpError(404, 'Unknown identifier');
    const reports = REPORTS.map(({ extension, ...rest }) => ({
      ...rest,
      url: `${origin}/0.1/result/${id}.${extension}`,
    }));
    return json({ id, status: 'complete', description: 'Report generation complete.', completed: 1, reports });
  }

  private hasReports(id: string): boolean {
    const job = this.log.find((job) => job.id === id);
    return job?.status === 'complete' && isOn(job.parameters.create_reports ?? 'false');
  }

  private createJob(record: Submission, input: AnalysisInput, origin: string): Job {
    const stages = this.stages(input);
    let computed: ComputedResult;
    try {
      computed = computeResult(input, this.options);
    } catch (error) {
      if (!(error instanceof JobFailure)) throw error;
      const reached = stages.findIndex(({ completed }) => completed > (error.inMethod ? 0.6 : 0.05));
      return {
        record,
        stages: stages.slice(0, reached + 1),
        finalStatus: { status: 'failed', description: error.message, completed: error.completed },
      };
    }
    const result = { release: this.release, ...computed, reactome_links: links(record, origin) };
    this.storeResult(record.id, this.edits.take(record)?.(result), result);
    return { record, stages, finalStatus: { status: 'complete', description: 'Analysis done', completed: 1 } };
  }

  private stages({ method, datasets }: AnalysisInput): Stage[] {
    const { timeline, analysisMs = 1500 } = this.options;
    if (timeline) return timeline(method);
    const names = datasets.map(({ name }) => name);
    return analysisTimeline(method, names, typeof analysisMs === 'number' ? analysisMs : analysisMs(method));
  }

  private storeResult(id: string, replacement: unknown, result: GsaResult): void {
    const sent = typeof replacement === 'object' && replacement && !Array.isArray(replacement) ? replacement : result;
    const members = Object.entries(sent)
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => {
        const member = `${JSON.stringify(key)}:${JSON.stringify(value)}`;
        if (!this.members.has(member)) this.members.set(member, member);
        return this.members.get(member) ?? member;
      });
    this.results.set(id, members);
  }
}

function toSubmission({ method, parameters, datasets }: AnalysisInput): Submission {
  return {
    id: randomUUID(),
    at: Date.now(),
    endedAt: null,
    status: 'queued',
    method,
    parameters,
    datasets: datasets.map(({ data, ...dataset }) => ({
      ...dataset,
      sha256: createHash('sha256').update(data).digest('hex'),
      bytes: Buffer.byteLength(data),
      header: headerOf(data),
    })),
    token: randomBytes(12).toString('hex'),
  };
}

function links({ method, parameters, token }: Submission, origin: string): GsaResult['reactome_links'] {
  if (!isOn(parameters.create_reactome_visualization)) return null;
  const name = `Gene Set ${method.toLowerCase() === 'ssgsea' ? 'Variation' : 'Analysis'} Summary`;
  const url = `${origin}/PathwayBrowser/#/DTAB=AN&ANALYSIS=${token}`;
  return [{ url, name, token, description: 'A sandbox link. Nothing was sent to Reactome.' }];
}
