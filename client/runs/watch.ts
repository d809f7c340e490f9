import { setTimeout as sleep } from 'node:timers/promises';
import { UnreachableError } from '../../domain/errors.js';

interface Watched<T> {
  read(): Promise<T>;
  isOver(state: T): boolean;
  /** Resolves at the end, so that the last state comes at once and not at the next read. */
  waitForEnd(signal: AbortSignal): Promise<unknown>;
}

/** Yields each state that differs from the one before, up to and including the last. */
export async function* watch<T>(watched: Watched<T>, everyMs: number, signal?: AbortSignal): AsyncIterable<T> {
  let state = await watched.read();
  yield state;
  if (watched.isOver(state)) return;

  const finished = new AbortController();
  const stop = signal ? AbortSignal.any([signal, finished.signal]) : finished.signal;
  const ending = watched.waitForEnd(stop);
  ending.catch(() => {});
  try {
    while (!watched.isOver(state)) {
      const pause = new AbortController();
      await Promise.race([ending, sleep(everyMs, undefined, { signal: pause.signal })]).finally(() => pause.abort());
      const earlier = state;
      state = await watched.read().catch((error: unknown) => {
        // `ending` outlasts a restart of the server, and throws if that takes too long.
        if (error instanceof UnreachableError) return earlier;
        throw error;
      });
      if (JSON.stringify(state) !== JSON.stringify(earlier)) yield state;
    }
  } finally {
    finished.abort();
  }
}
