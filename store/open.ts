import { join, resolve } from 'node:path';
import type { Settings } from '../config/settings.js';
import { Archive } from './archive.js';
import { FolderStore } from './folder-store.js';

/** The AWS SDK is slow to load, so a folder does without it. */
export async function openArchive(settings: Settings): Promise<Archive> {
  const location = settings.store.location ?? join(settings.home, 'store');
  if (!/^s3:\/\//i.test(location)) return new Archive(new FolderStore(resolve(location)));
  const { S3Store } = await import('./s3-store.js');
  return new Archive(new S3Store(location, settings.environment, settings.timeouts.requestMs));
}
