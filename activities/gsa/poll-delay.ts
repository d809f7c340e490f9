import type { Progress } from '../../domain/runs/status.js';

/** The service's progress when only the fold changes and the link are left to do. */
const NEARLY_DONE = 0.8;
const FINISHING = 0.9;

/**
 * Says how long to wait after each status: briefly when the end is near, and longer while the
 * service's own progress shows that it is far.
 */
export function pollDelay(): (progress: Progress, elapsedMs: number, intervalMs: number) => number {
  let first: { done: number; atMs: number } | undefined;

  return ({ completed = 0, queued, permutation }, elapsedMs, intervalMs) => {
    const between = (least: number, wanted: number, most: number): number =>
      Math.min(Math.max(wanted, least * intervalMs), most * intervalMs);

    if (permutation) {
      const { done, total } = permutation;
      if (!first || done < first.done) first = { done, atMs: elapsedMs };
      const leftMs = done > first.done ? ((total - done) * (elapsedMs - first.atMs)) / (done - first.done) : 0;
      return between(0.9, leftMs / 3, 4);
    }
    if (queued) return between(0.9, elapsedMs / 20, 5);
    return intervalMs * (completed >= FINISHING ? 0.35 : completed >= NEARLY_DONE ? 0.6 : 0.9);
  };
}
