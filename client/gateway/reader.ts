import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { z } from 'zod';
import { inspection } from '../../domain/matrix/reading.js';
import type { Environment } from '../../domain/settings.js';
import type { StagedUpload, UploadRequest } from '../index.js';
import { problem, Refusal } from './problems.js';

const THREADS = 2;

const answer = z.union([
  z.object({ uploadId: z.string().optional(), inspection }),
  z.object({ refused: problem.omit({ title: true }) }),
]);

/** Stages uploads in threads, so that reading one stalls no request. A thread ends with its upload, and frees all. */
export class Readers {
  #free = THREADS;
  readonly #waiting: (() => void)[] = [];

  constructor(private readonly env: Environment) {}

  async stage(owner: string, request: UploadRequest, signal: AbortSignal): Promise<StagedUpload> {
    if (this.#free > 0) this.#free -= 1;
    else await new Promise<void>((turn) => this.#waiting.push(turn));
    try {
      signal.throwIfAborted();
      return await this.#inThread({ owner, request }, signal);
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free += 1;
    }
  }

  async #inThread(workerData: object, signal: AbortSignal): Promise<StagedUpload> {
    const env = Object.fromEntries(Object.entries(this.env).filter(([, value]) => value !== undefined));
    const thread = new Worker(new URL('./reader-thread.js', import.meta.url), { workerData, env });
    try {
      const messages: unknown[] = await once(thread, 'message', { signal });
      const staged = answer.parse(messages[0]);
      if ('refused' in staged) throw new Refusal(staged.refused);
      return staged;
    } finally {
      await thread.terminate();
    }
  }
}
