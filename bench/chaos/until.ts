import { setTimeout as sleep } from 'node:timers/promises';

/** Waits until `holds`, and says whether it did in time. */
export async function until(holds: () => boolean | Promise<boolean>, limitMs = Infinity): Promise<boolean> {
  for (const giveUp = Date.now() + limitMs; Date.now() < giveUp; await sleep(100)) if (await holds()) return true;
  return false;
}
