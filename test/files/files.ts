import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';

const folder = mkdtempSync(join(tmpdir(), 'reactome-flow-files-'));
afterAll(() => rmSync(folder, { recursive: true }));
let count = 0;

/** Writes a file with no extension, so that only its content can show what it is. */
export function saved(content: string | Uint8Array) {
  const path = join(folder, String(count++));
  writeFileSync(path, content);
  return path;
}

export const sentText = (dataset) => [...dataset.tsv()].join('');
