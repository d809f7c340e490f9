import { join, resolve } from 'node:path';
import type { Environment, Settings } from '../config/settings.js';
import { Archive } from './archive.js';
import { FolderStore } from './folder-store.js';
import { homeOf } from '../config/home.js';

/** `environment` holds AWS's variables. Its SDK is slow to load, so a folder does without it. */
export async function openArchive(settings: Settings, environment: Environment = process.env): Promise<Archive> {
  const location = settings.REACTOME_FLOW_STORE ?? join(homeOf(settings), 'store');
  if (!/^s3:\/\//i.test(location)) return new Archive(new FolderStore(resolve(location)));
  const { S3Store } = await import('./s3-store.js');
  return new Archive(new S3Store(location, environment, settings.REACTOME_FLOW_REQUEST_TIMEOUT));
}
