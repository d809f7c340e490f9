import { join, resolve } from 'node:path';
import type { Settings } from '../domain/settings.js';
import { Archive } from './archive.js';
import { FolderStore } from './folder-store.js';
import { homeOf } from './home.js';

export function openArchive(settings: Settings): Promise<Archive> {
  const location = settings.REACTOME_FLOW_STORE ?? join(homeOf(settings), 'store');
  return Promise.resolve(new Archive(new FolderStore(resolve(location))));
}
