import { randomUUID } from 'node:crypto';
import { link, mkdir, open, readdir, rename, rm, stat, statfs, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { codeOf } from '../domain/errors.js';
import { checkKey, StoreRefusal, type Content, type Entry, type Store } from './store.js';

/** No key starts with a dot, so drafts can never be listed or read as content. */
const DRAFTS = '.drafts';

/** The system's message has the path, which is not for every audience. */
function refuse(error: unknown): never {
  throw new StoreRefusal("The store's folder", codeOf(error) ?? 'no code', 'Check the disk and the permissions.');
}

const unlessMissing = <T>(attempt: Promise<T>): Promise<T | undefined> =>
  attempt.catch((error: unknown) => (codeOf(error) === 'ENOENT' ? undefined : refuse(error)));

/** Makes the folder only if `act` misses it, since each call to the disk is a trip through the thread pool. */
function inFolder<T>(folder: string, act: () => Promise<T>): Promise<T> {
  return act()
    .catch(async (error: unknown) => {
      if (codeOf(error) !== 'ENOENT') throw error;
      await mkdir(folder, { recursive: true, mode: 0o700 });
      return act();
    })
    .catch(refuse);
}

async function writeDraft(path: string, content: Content): Promise<void> {
  const file = await inFolder(dirname(path), () => open(path, 'wx', 0o600));
  try {
    let empty = true;
    for await (const chunk of content instanceof Uint8Array ? [content] : content) {
      await file.writeFile(chunk).catch(refuse);
      empty &&= chunk.length === 0;
    }
    if (!empty) await file.sync().catch(refuse);
  } finally {
    await file.close().catch(refuse);
  }
}

/** A draft that stays is the sweep's, and must not make a write that landed look failed. */
const dropDraft = (path: string): Promise<void> => unlink(path).catch(() => {});

/** A store in a folder that only its owner can read. */
export class FolderStore implements Store {
  constructor(readonly location: string) {}

  async write(key: string, content: Content): Promise<void> {
    const [path, draft] = [this.#path(key), this.#newDraft()];
    try {
      await writeDraft(draft, content);
      await inFolder(dirname(path), () => rename(draft, path));
    } catch (error) {
      await dropDraft(draft);
      throw error;
    }
  }

  async create(key: string, content: Uint8Array): Promise<boolean> {
    const [path, draft] = [this.#path(key), this.#newDraft()];
    try {
      await writeDraft(draft, content);
      await inFolder(dirname(path), () => link(draft, path));
      return true;
    } catch (error) {
      if (error instanceof StoreRefusal && error.kind === 'EEXIST' && (await unlessMissing(stat(path)))) return false;
      throw error;
    } finally {
      await dropDraft(draft);
    }
  }

  async read(key: string): Promise<Readable | undefined> {
    return (await unlessMissing(open(this.#path(key))))?.createReadStream();
  }

  async *list(folder: string): AsyncIterable<Entry> {
    const children = (await unlessMissing(readdir(this.#path(folder), { withFileTypes: true }))) ?? [];
    for (const child of children.filter(({ name }) => !name.startsWith('.'))) {
      const key = folder + child.name;
      if (child.isDirectory()) yield* this.list(`${key}/`);
      else {
        const found = await unlessMissing(stat(join(this.location, key)));
        if (found) yield { key, bytes: found.size, modifiedAt: found.mtime };
      }
    }
  }

  remove(keyOrFolder: string): Promise<void> {
    return rm(this.#path(keyOrFolder), { recursive: true, force: true, maxRetries: 3 }).catch(refuse);
  }

  async dropUnfinishedWrites(before: Date): Promise<void> {
    const drafts = join(this.location, DRAFTS);
    for (const name of (await unlessMissing(readdir(drafts))) ?? []) {
      const draft = await unlessMissing(stat(join(drafts, name)));
      if (draft && draft.mtime < before) await unlessMissing(unlink(join(drafts, name)));
    }
  }

  async freeBytes(): Promise<number> {
    const { bavail, bsize } = await inFolder(this.location, () => statfs(this.location));
    return bavail * bsize;
  }

  #path(key: string): string {
    return join(this.location, checkKey(key));
  }

  #newDraft(): string {
    return join(this.location, DRAFTS, randomUUID());
  }
}
