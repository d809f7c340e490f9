import { randomUUID } from 'node:crypto';
import { link, mkdir, open, readdir, rename, rm, stat, statfs, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { codeOf } from '../domain/errors.js';
import { checkKey, type Content, type Entry, type Store } from './store.js';

/** No key starts with a dot, so drafts can never be listed or read as content. */
const DRAFTS = '.drafts';

async function unlessMissing<T>(attempt: Promise<T>): Promise<T | undefined> {
  try {
    return await attempt;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

const makeFolder = (path: string): Promise<unknown> => mkdir(path, { recursive: true, mode: 0o700 });

/** A store in a folder that only its owner can read. */
export class FolderStore implements Store {
  constructor(readonly location: string) {}

  write(key: string, content: Content): Promise<void> {
    return this.#publish(key, content, rename);
  }

  async create(key: string, content: Uint8Array): Promise<boolean> {
    try {
      await this.#publish(key, content, link);
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST' && (await unlessMissing(stat(this.#path(key))))) return false;
      throw error;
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
    return rm(this.#path(keyOrFolder), { recursive: true, force: true, maxRetries: 3 });
  }

  async dropUnfinishedWrites(before: Date): Promise<void> {
    const drafts = join(this.location, DRAFTS);
    for (const name of (await unlessMissing(readdir(drafts))) ?? []) {
      const draft = await unlessMissing(stat(join(drafts, name)));
      if (draft && draft.mtime < before) await rm(join(drafts, name), { force: true });
    }
  }

  async freeBytes(): Promise<number> {
    await makeFolder(this.location);
    const { bavail, bsize } = await statfs(this.location);
    return bavail * bsize;
  }

  #path(key: string): string {
    return join(this.location, checkKey(key));
  }

  async #publish(key: string, content: Content, place: (draft: string, path: string) => Promise<void>): Promise<void> {
    const [path, draft] = [this.#path(key), join(this.location, DRAFTS, randomUUID())];
    await makeFolder(dirname(draft));
    try {
      const empty = content instanceof Uint8Array && content.length === 0;
      await writeFile(draft, content, { mode: 0o600, flush: !empty });
      await makeFolder(dirname(path));
      await place(draft, path);
    } finally {
      // A draft that stays is the sweep's, and must not make a write that landed look failed.
      await rm(draft, { force: true }).catch(() => {});
    }
  }
}
