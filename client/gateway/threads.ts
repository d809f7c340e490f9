import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { z } from 'zod';
import type { Environment } from '../../config/settings.js';
import { problem, Refusal } from './problems.js';
import type { Job } from './thread.js';

const AT_ONCE = 2;

const answer = z.union([z.object({ refused: problem.omit({ title: true }) }), z.object({ done: z.unknown() })]);

/** Does in threads what would stall other requests. Unless it is to be reused, a thread ends with its job. */
export class Threads {
  readonly #inTurn = pLimit(AT_ONCE);
  readonly #idle = new Set<Worker>();

  constructor(
    private readonly env: Environment,
    private readonly options: { reuse: boolean },
  ) {}

  async run<T>(job: Job, result: z.ZodType<T>, signal: AbortSignal): Promise<T> {
    const answered = await this.#inTurn(() => this.#ask(job, signal));
    if ('refused' in answered) throw new Refusal(answered.refused);
    return result.parse(answered.done);
  }

  async #ask(job: Job, signal: AbortSignal): Promise<z.infer<typeof answer>> {
    signal.throwIfAborted();
    const [thread = this.#start()] = this.#idle;
    this.#idle.delete(thread);
    try {
      thread.postMessage(job);
      const messages: unknown[] = await once(thread, 'message', { signal });
      if (this.options.reuse) this.#idle.add(thread);
      return answer.parse(messages[0]);
    } finally {
      if (this.#idle.has(thread)) thread.unref();
      else await thread.terminate();
    }
  }

  #start(): Worker {
    const env = Object.fromEntries(Object.entries(this.env).filter(([, value]) => value !== undefined));
    const thread = new Worker(new URL('./thread.js', import.meta.url), { env });
    return thread.on('error', () => this.#idle.delete(thread));
  }
}
