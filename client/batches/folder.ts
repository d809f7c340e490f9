import { readFile, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { batchIdOf } from '../../domain/temporal/contract.js';
import { parseTable } from '../../domain/text/table.js';
import { removeEarlierResult } from '../results/folder.js';

export const SUMMARY_FILE = 'summary.tsv';
export const DIFF_FILE = 'diff.json';

/** The rows of the batch that was last written here, as its summary lists them. */
async function earlierRows(folder: string): Promise<{ batchId?: string; folder: string }[]> {
  const { header, rows } = parseTable(await readFile(join(folder, SUMMARY_FILE), 'utf8').catch(() => ''));
  return rows
    .map((row) => ({
      batchId: batchIdOf(row[header.indexOf('runId')] ?? ''),
      folder: row[header.indexOf('folder')] ?? '',
    }))
    .filter((row) => row.batchId !== undefined && /^\d+[\w-]*$/.test(row.folder));
}

/**
 * Returns the folder for a batch's files. Another batch's rows would be mistaken for its own, so it either `replaces` them
 * or gets a folder within.
 */
export async function prepareFolder(folder: string, batchId: string, replaces: boolean): Promise<string> {
  const others = (await earlierRows(folder)).filter((row) => row.batchId !== batchId);
  if (!replaces && others.length > 0) return join(folder, batchId);
  for (const row of others.map((one) => join(folder, one.folder))) {
    await removeEarlierResult(row);
    // The folder stays if the person has put something into it.
    await rm(join(row, DIFF_FILE), { force: true })
      .then(() => rmdir(row))
      .catch(() => {});
  }
  return folder;
}
