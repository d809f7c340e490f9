import { McpFailure } from './failure.js';

export interface Limits {
  timeoutMs: number;
  signal?: AbortSignal;
}

/** A timeout that can be told from a cancellation. The SDK reports both alike. */
export class Deadline {
  readonly #waiting = new Set<(why: McpFailure) => void>();
  #passed?: McpFailure;

  private constructor(private readonly endsAt: number) {}

  static async run<T>({ timeoutMs, signal }: Limits, work: (deadline: Deadline) => Promise<T>): Promise<T> {
    const deadline = new Deadline(performance.now() + timeoutMs);
    const cancel = (): void => deadline.#pass(new McpFailure('cancelled', 'The call was cancelled.'));
    const expire = (): void =>
      deadline.#pass(new McpFailure('timeout', `The MCP server did not answer within ${Math.round(timeoutMs)} ms.`));
    const timer = setTimeout(expire, timeoutMs);
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    try {
      return await work(deadline);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    }
  }

  get remainingMs(): number {
    return this.endsAt - performance.now();
  }

  /** Waits for `work` until the deadline. Each gets a signal of its own, since the SDK never removes its listener. */
  race<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.#passed) return Promise.reject(this.#passed);
    return new Promise((resolve, reject) => {
      const controller = new AbortController();
      const giveUp = (why: McpFailure): void => {
        reject(why);
        controller.abort();
      };
      this.#waiting.add(giveUp);
      void work(controller.signal)
        .finally(() => this.#waiting.delete(giveUp))
        .then(resolve, reject);
    });
  }

  #pass(why: McpFailure): void {
    this.#passed ??= why;
    for (const giveUp of this.#waiting) giveUp(why);
  }
}
