import { mkdir, readFile, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { z } from 'zod';
import type { BlobRef } from '../../domain/datasets/dataset.js';
import { codeOf, InvalidInputError } from '../../domain/errors.js';
import { markdownMessage } from '../../domain/results/markdown.js';
import { scoreColumns } from '../../domain/results/pathways.js';
import type { UserDataset, UserView } from '../../domain/results/user-view.js';
import type { RunRecord } from '../../domain/runs/record.js';
import { spreadsheetCell } from '../../domain/text/escaping.js';
import { formatTable, parseTable, type Table } from '../../domain/text/table.js';
import { readBlobText } from '../../store/blobs.js';
import type { Store } from '../../store/store.js';

export interface ResultFile {
  /** A relative path of plain characters. With several datasets, each has a folder. */
  name: string;
  contentType: string;
  text(): Promise<string>;
}

const TSV = 'text/tab-separated-values; charset=utf-8';
const VIEW_FILE = 'result.json';

/** A folder for the nth of several things, such as `2-liver`, whatever characters its label holds. */
export const folderName = (number: string, label = ''): string =>
  [
    number,
    label
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .replace(/[^\w-]+/g, '_')
      .slice(0, 60),
  ]
    .filter(Boolean)
    .join('-');

/** A table that a spreadsheet opens as text and numbers, never as formulas. */
export function spreadsheetText({ header, rows }: Table, sandbox: boolean): string {
  const pad = (row: string[]): string[] => header.map((_, index) => row[index] ?? '');
  const marked = sandbox
    ? { header: [...header, 'Sandbox'], rows: rows.map((row) => [...pad(row), 'SANDBOX']) }
    : { header, rows };
  return formatTable({
    header: marked.header.map(spreadsheetCell),
    rows: marked.rows.map((row) => row.map(spreadsheetCell)),
  });
}

/** ssGSEA's columns come back mangled but in the matrix's order, so the real names go in by position. */
function withSampleNames(table: Table, columns: number[], { comparison, samples }: UserDataset): Table {
  if (comparison || columns.length !== samples.length) return table;
  return { ...table, header: table.header.map((name, index) => samples[columns.indexOf(index)] ?? name) };
}

export function filesOf(
  store: Store,
  { result }: RunRecord,
  view: UserView,
  tables: (Table | undefined)[],
): ResultFile[] {
  const read = async (ref: BlobRef): Promise<Table> => parseTable(await readBlobText(store, ref));
  const tsv = (name: string, table: () => Table | Promise<Table>): ResultFile => ({
    name,
    contentType: TSV,
    text: async () => spreadsheetText(await table(), view.sandbox),
  });

  const datasets = view.datasets.map((dataset, index) => {
    const [table, changes] = [tables[index], result?.datasets[index]?.foldChanges];
    const renamed = (values: Table): Table => withSampleNames(values, [...values.header.keys()].slice(1), dataset);
    return {
      folder: view.datasets.length > 1 ? `${folderName(String(index + 1), dataset.name)}/` : '',
      pathways: table && withSampleNames(table, scoreColumns(table), dataset),
      foldChanges: changes && (async () => renamed(await read(changes))),
      foldChangesName: dataset.comparison ? 'fold_changes.tsv' : 'values.tsv',
    };
  });

  async function report(): Promise<string> {
    const { renderReport } = await import('./report/index.js');
    const parts = datasets.map(async ({ pathways, foldChanges }) => ({
      pathways: pathways ?? { header: [], rows: [] },
      foldChanges: await foldChanges?.(),
    }));
    return renderReport(view, await Promise.all(parts));
  }

  const mappings = result?.mappings;
  const content = [
    { name: 'report.html', contentType: 'text/html; charset=utf-8', text: report },
    {
      name: 'summary.md',
      contentType: 'text/markdown; charset=utf-8',
      text: () => Promise.resolve(`${markdownMessage(view)}\n`),
    },
    ...datasets.flatMap(({ folder, pathways, foldChanges, foldChangesName }) => [
      ...(pathways ? [tsv(`${folder}pathways.tsv`, () => pathways)] : []),
      ...(foldChanges ? [tsv(folder + foldChangesName, foldChanges)] : []),
    ]),
    ...(mappings ? [tsv('mappings.tsv', () => read(mappings))] : []),
  ];
  const described = JSON.stringify({ ...view, files: content.map(({ name }) => name) }, null, 2);
  return [
    ...content,
    { name: VIEW_FILE, contentType: 'application/json', text: () => Promise.resolve(`${described}\n`) },
  ];
}

const OUR_NAMES =
  /^(\d+[\w-]*[\\/])?(report\.html|summary\.(md|tsv)|result\.json|(pathways|fold_changes|values|mappings)\.tsv)$/;

/** Refuses a folder for results in which one of them could take the place of the person's own file. */
export function checkSparesInputs(folder: string, inputs: string[]): void {
  const endangered = inputs.find((path) => OUR_NAMES.test(relative(folder, path)));
  if (endangered)
    throw new InvalidInputError(`The results could overwrite ${endangered}. Choose another folder for them.`);
}

const earlierResult = z.object({
  audience: z.literal('user'),
  files: z.array(z.string().regex(/^([\w-]+\/)?\w+\.\w+$/)),
});

async function earlierFiles(folder: string): Promise<string[]> {
  try {
    return earlierResult.parse(JSON.parse(await readFile(join(folder, VIEW_FILE), 'utf8'))).files;
  } catch {
    return [];
  }
}

export const holdsResult = async (folder: string): Promise<boolean> => (await earlierFiles(folder)).length > 0;

const cannotWriteTo =
  (folder: string) =>
  (error: unknown): never => {
    throw new InvalidInputError(
      `The results cannot be written to ${folder} (${codeOf(error)}). They are still in the store.`,
    );
  };

/** Left beside a new result, the files that an earlier one wrote here would pass for its own. Others' files stay. */
export async function removeEarlierResult(folder: string): Promise<void> {
  const names = await earlierFiles(folder);
  if (names.length === 0) return;
  for (const name of [...names, VIEW_FILE]) {
    await rm(join(folder, name), { force: true }).catch(cannotWriteTo(folder));
    if (name.includes('/')) await rmdir(dirname(join(folder, name))).catch(() => {});
  }
}

export async function writeFiles(folder: string, files: Pick<ResultFile, 'name' | 'text'>[]): Promise<string[]> {
  if (files.some(({ name }) => name === VIEW_FILE)) await removeEarlierResult(folder);
  for (const file of files) {
    const [path, text] = [join(folder, file.name), await file.text()];
    await mkdir(dirname(path), { recursive: true })
      .then(() => writeFile(path, text))
      .catch(cannotWriteTo(folder));
  }
  return files.map(({ name }) => join(folder, name));
}
