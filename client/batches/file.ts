import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { InvalidInputError, parseInput } from '../../domain/errors.js';
import type { ReadLimits } from '../../domain/reading/inspection.js';
import { datasetOptions, publicDatasetRequest, runOptions } from '../../domain/runs/request.js';
import { fieldFromText, withPathsBeside } from '../runs/request-text.js';
import { matrixFiles } from '../uploads/stage.js';
import type { BatchRow } from './check.js';

const FIELDS = [
  'label',
  ...[publicDatasetRequest, datasetOptions, matrixFiles, runOptions].flatMap(({ shape }) => Object.keys(shape)),
];

/** The command line's spellings, and those of nf-core's contrasts file. */
const ALIASES = {
  covariate: 'covariates',
  param: 'parameters',
  params: 'parameters',
  id: 'label',
  variable: 'factor',
  target: 'test',
  blocking: 'covariates',
};

const FOR_PEOPLE = /^(remark|comment|note|description)s?$/;

const squeezed = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
const COLUMNS = new Map([
  ...FIELDS.map((field): [string, string] => [squeezed(field), field]),
  ...Object.entries(ALIASES),
]);

type Fields = Record<string, unknown>;

function rowOf(header: string[], cells: string[]): Fields {
  const fields: Fields = {};
  for (const [index, cell] of cells.map((text) => text.trim()).entries()) {
    const column = header[index] ?? '';
    if (cell === '' || FOR_PEOPLE.test(squeezed(column)) || (squeezed(column) === 'blocking' && cell === 'NA'))
      continue;
    const field = COLUMNS.get(squeezed(column));
    // A misspelt column that was passed over would silently drop a covariate or a method.
    if (field === undefined)
      throw new InvalidInputError(
        column ? `The column "${column}" is not an option of a run.` : `Cell ${index + 1} has no column name.`,
      );
    if (field in fields) throw new InvalidInputError(`Two columns give ${field}.`);
    fields[field] = fieldFromText(field, [cell]);
  }
  return fields;
}

const rowList = z.array(z.record(z.string(), z.unknown()));
const jsonBatch = z.union(
  [rowList, z.strictObject({ rows: rowList }).transform(({ rows }) => rows)],
  'must be a list of requests',
);

async function jsonRows(path: string): Promise<Fields[] | undefined> {
  const text = (await readFile(path, 'utf8').catch(() => '')).trim();
  if (!/^[[{]/.test(text)) return undefined;
  try {
    return parseInput(jsonBatch, JSON.parse(text));
  } catch (error) {
    throw error instanceof SyntaxError
      ? new InvalidInputError(`The batch file is not valid JSON: ${error.message}`)
      : error;
  }
}

const DATASET_FIELDS = [
  'accession',
  'source',
  'k',
  'upload',
  ...Object.keys(matrixFiles.shape).filter((field) => field !== 'type'),
];

/** A row that names its own data takes none of the defaults that describe other data. */
function withDefaults({ label, ...fields }: Fields, defaults: Fields): Pick<BatchRow, 'label' | 'request'> {
  const names = (given: Fields): boolean =>
    ['accession', 'matrix', 'upload', 'datasets'].some((field) => field in given);
  const inherited = Object.entries(defaults).filter(
    ([field]) => !(names(fields) && names(defaults) && DATASET_FIELDS.includes(field)),
  );
  return {
    label: typeof label === 'string' ? label : undefined,
    request: { ...Object.fromEntries(inherited), ...fields },
  };
}

/** Reads a table with a row for each run, an nf-core contrasts file, or JSON. `defaults` fill what a row leaves empty. */
export async function readBatchFile(path: string, defaults: Fields, limits: ReadLimits): Promise<BatchRow[]> {
  const complete = (fields: Fields): Pick<BatchRow, 'label' | 'request'> =>
    withDefaults(withPathsBeside(path, fields), defaults);
  const listed = await jsonRows(path);
  if (listed) return listed.map(complete);

  const { readRows } = await import('../uploads/files/index.js');
  const table = await readRows(path, limits);
  if ('refusal' in table) throw new InvalidInputError(`The batch file: ${table.refusal}`);
  // A label may start with `#` too, so a comment is a line with nothing else on it.
  const lines = table.rows.filter(({ cells }) => !cells[0]?.startsWith('#') || cells.slice(1).some(Boolean));
  // Titles may stand above the header.
  const top = lines.findIndex(
    ({ cells }) => cells.filter((cell) => COLUMNS.has(squeezed(cell))).length >= Math.min(2, cells.length),
  );
  const header = lines[Math.max(top, 0)]?.cells ?? [];
  return lines.slice(Math.max(top, 0) + 1).map(({ line, cells }) => {
    try {
      return { line, ...complete(rowOf(header, cells)) };
    } catch (error) {
      if (!(error instanceof InvalidInputError)) throw error;
      return { line, request: undefined, problem: error.message };
    }
  });
}
