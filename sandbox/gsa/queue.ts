import type { Stage } from './timeline.js';

/** Fails an accepted job. The message becomes its status description. */
export class JobFailure extends Error {
  readonly completed: number | null;
  /** Whether it happens inside the method, rather than while the input is read. */
  readonly inMethod: boolean;

  constructor(description: string, options: { completed?: number | null; inMethod?: boolean } = {}) {
    super(description);
    this.completed = options.completed === undefined ? 1 : options.completed;
    this.inMethod = options.inMethod ?? false;
  }
}

export interface Status {
  status: string;
  description: string;
  completed: number | null;
}

/** A job's log entry, updated as the job runs. */
export interface JobRecord {
  id: string;
  at: number;
  /** When it ended or is due to; null while it is queued, held past its time, or lost. */
  endedAt: number | null;
  /** `queued`, `running`, `complete`, `failed`, `lost`, `evicted`, or a scripted status word. */
  status: string;
}

export interface Job {
  record: JobRecord;
  stages: Stage[];
  finalStatus: Status;
  fault?: 'lose' | 'evict';
  onComplete?: () => void;
}

const QUEUED: Status = { status: 'running', description: 'Queued', completed: 0 };

/** Takes jobs through their stages on a limited number of workers. */
export class Queue {
  /** The most jobs that were ever waiting or running at once. */
  peak = 0;
  private readonly jobs = new Map<string, Job>();
  private readonly waiting: Job[] = [];
  private readonly running = new Map<Job, { startedAt: number; timer: NodeJS.Timeout }>();
  private readonly overdue: Job[] = [];
  private held = false;

  constructor(
    private readonly workers: number,
    private readonly limit: number,
  ) {}

  /** The service refuses only once its limit is exceeded, so one more than that can wait. */
  get full(): boolean {
    return this.waiting.length > this.limit;
  }

  add(job: Job): void {
    this.jobs.set(job.record.id, job);
    if (job.fault === 'lose') {
      job.record.status = 'lost';
      return;
    }
    this.waiting.push(job);
    this.peak = Math.max(this.peak, this.waiting.length + this.running.size);
    this.startNext();
  }

  status(id: string): Status | undefined {
    const job = this.jobs.get(id);
    if (!job || job.record.status === 'evicted') return undefined;
    if (job.fault === 'lose' || this.waiting.includes(job)) return QUEUED;
    const run = this.running.get(job);
    if (!run) return job.finalStatus;
    const elapsed = Date.now() - run.startedAt;
    const { description, completed } = job.stages.slice(0, -1).findLast(({ atMs }) => atMs <= elapsed) ?? QUEUED;
    return { status: 'running', description, completed };
  }

  hold(): void {
    this.held = true;
  }

  release(): void {
    this.held = false;
    for (const job of this.overdue.splice(0)) this.end(job);
  }

  close(): void {
    for (const { timer } of this.running.values()) clearTimeout(timer);
  }

  private startNext(): void {
    const job = this.running.size < this.workers ? this.waiting.shift() : undefined;
    if (!job) return;
    const startedAt = Date.now();
    const duration = Math.round(job.stages.at(-1)?.atMs ?? 0);
    job.record.status = 'running';
    job.record.endedAt = startedAt + duration;
    this.running.set(job, { startedAt, timer: setTimeout(() => this.end(job), duration) });
  }

  private end(job: Job): void {
    if (this.held) {
      job.record.endedAt = null;
      this.overdue.push(job);
      return;
    }
    this.running.delete(job);
    job.record.endedAt = Date.now();
    job.record.status = job.fault === 'evict' ? 'evicted' : job.finalStatus.status;
    if (job.record.status === 'complete') job.onComplete?.();
    this.startNext();
  }
}
