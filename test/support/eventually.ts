import { setTimeout as sleep } from 'node:timers/promises';

/** Returns the first truthy value of `look`. The limit only keeps a broken test from hanging. */
export async function eventually<T>(look: () => T | Promise<T>, limitMs = 60_000): Promise<NonNullable<T>> {
  for (const giveUp = Date.now() + limitMs; Date.now() < giveUp; await sleep(25)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`This never came true: ${look}`);
}
