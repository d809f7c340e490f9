import { mkdir, open, readdir, rm, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { tryLock } from 'fs-native-extensions';

export interface Incoming {
  folder: string;
  release(): Promise<void>;
}

/** Locks a numbered folder and empties it, unless a live gateway has it. */
async function claim(root: string, slot: string): Promise<FileHandle | undefined> {
  const lock = await open(join(root, `${slot}.lock`), 'a', 0o600);
  if (!tryLock(lock.fd)) return lock.close().then(() => undefined);
  await rm(join(root, slot), { recursive: true, force: true });
  return lock;
}

/**
 * A folder for this gateway's uploads in transit. Whatever a killed gateway left goes first. Locks tell the dead
 * from the living, since process ids mean nothing between containers that share a home.
 */
export async function openIncoming(home: string): Promise<Incoming> {
  const root = join(home, 'incoming');
  await mkdir(root, { recursive: true, mode: 0o700 });
  for (const slot of (await readdir(root)).filter((name) => /^\d+$/.test(name)))
    await (await claim(root, slot))?.close();
  for (let slot = 1; ; slot += 1) {
    const lock = await claim(root, String(slot));
    if (!lock) continue;
    const folder = join(root, String(slot));
    await mkdir(folder, { mode: 0o700 });
    return { folder, release: () => rm(folder, { recursive: true, force: true }).finally(() => lock.close()) };
  }
}
