import { ProblemError } from './problems.js';

/** Counts what is open at once, for each owner and in all, and answers 429 beyond that. */
export class ConcurrencyLimit {
  readonly #open = new Map<string, number>();
  #total = 0;

  constructor(
    private readonly what: 'uploads' | 'streams',
    private readonly max: { each: number; total: number },
  ) {}

  async during<T>(owner: string, work: () => Promise<T>): Promise<T> {
    const { each, total } = this.max;
    if ((this.#open.get(owner) ?? 0) >= each || this.#total >= total) {
      const detail = `At most ${each} ${this.what} for an owner, and ${total} in all, can be open at a time.`;
      throw new ProblemError({ status: 429, code: 'limit', limit: this.what, detail });
    }
    this.#count(owner, 1);
    try {
      return await work();
    } finally {
      this.#count(owner, -1);
    }
  }

  #count(owner: string, change: number): void {
    const open = (this.#open.get(owner) ?? 0) + change;
    this.#total += change;
    if (open === 0) this.#open.delete(owner);
    else this.#open.set(owner, open);
  }
}
