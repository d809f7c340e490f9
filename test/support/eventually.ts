import { setTimeout as sleep } from 'node:timers/promises';

/** Returns the first truthy value of `look`. The limit only keeps a broken test from hanging. */
export async function eventually<T>(look: () => T | Promise<T>, limitMs = 60_000): Promise<NonNullable<T>> {
  // Looks grow rarer, or those of a long wait would slow down what they wait for.
  for (
    const since = Date.now();
    Date.now() < since + limitMs;
    await sleep(Math.min(25 + (Date.now() - since) / 5, 400))
  ) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`This never came true: ${look}`);
}
