import type { Settings } from '../config/settings.js';
import { LimitError } from '../domain/errors.js';
import type { Store } from './store.js';

/** What one dataset's result takes, compressed: the recorded ones of 16 to 20 samples take 0.6 to 0.8 MB. */
export const RESULT_BYTES = 1024 * 1024;

const MEASURE_EVERY_MS = 30_000;
const megabytes = (bytes: number): string => `${(bytes / 1024 / 1024).toFixed(1)} MB`;

export async function usedBytes(store: Store): Promise<number> {
  let used = 0;
  for await (const { bytes } of store.list('')) used += bytes;
  return used;
}

/** What is used, and what the results of the open runs will take. */
async function committedBytes(store: Store): Promise<number> {
  let committed = 0;
  for await (const { key, bytes } of store.list('')) committed += key.startsWith('open/') ? RESULT_BYTES : bytes;
  return committed;
}

/** Refuses new work when the store is full. Results are never evicted to make room. */
export class Capacity {
  #measured = { at: -Infinity, used: 0 };

  constructor(
    private readonly store: Store,
    private readonly limits: Settings['store'],
  ) {}

  /** Like `check`, and counts the bytes as used until the next measurement. */
  async reserve(needed: number): Promise<void> {
    await this.check(needed);
    this.#measured.used += needed;
  }

  async check(needed: number): Promise<void> {
    const { quotaBytes: quota, minFreeBytes: floor } = this.limits;
    // Measuring lists the whole store, so a recent figure serves while it is clearly under the quota.
    if (Date.now() - this.#measured.at > MEASURE_EVERY_MS || this.#measured.used + needed > quota * 0.9) {
      this.#measured = { at: Date.now(), used: await committedBytes(this.store) };
    }
    const { used } = this.#measured;
    if (used + needed > quota) {
      throw new LimitError(
        'store',
        `The store is full: it holds or has promised ${megabytes(used)} of its ${megabytes(quota)} quota, and this needs about ${megabytes(needed)}. Delete runs, or raise REACTOME_FLOW_QUOTA_MB.`,
      );
    }
    const free = await this.store.freeBytes();
    if (free - needed < floor) {
      throw new LimitError(
        'store',
        `The disk is nearly full: ${megabytes(free)} is free, this needs about ${megabytes(needed)}, and ${megabytes(floor)} must stay free (REACTOME_FLOW_MIN_FREE_MB).`,
      );
    }
  }
}
