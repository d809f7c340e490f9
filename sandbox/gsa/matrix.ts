import { JobFailure } from './queue.js';

export interface Matrix {
  samples: string[];
  /** A row's values are read on demand, since about half of a matrix never maps. */
  rows: { id: string; values: () => number[] }[];
}

const ID_LENGTH = 30;
const LINE_END = /\r?\n/;

/** The sample names in a matrix's first line. */
export function headerOf(data: string): string[] {
  const [line = ''] = data.split(/\r?\n|\\n/, 1);
  // A slice would keep the whole matrix alive for as long as the log holds one name.
  return structuredClone(line.split(/\t|\\t/).slice(1));
}

/** Accepts and rejects the same matrices as the service. */
export function parseMatrix(name: string, data: string): Matrix {
  const failure = (reason?: string): JobFailure =>
    new JobFailure(`Failed to convert dataset '${name}'${reason ? `: ${reason}` : ''}`);

  if (data.includes('#')) throw failure("Illegal character in data: '#'");
  const samples = headerOf(data);
  const lines = data.replaceAll('\\t', '\t').replaceAll('\\n', '\n').split(LINE_END).slice(1).filter(Boolean);
  const rows = lines.map((line) => {
    if (countTabs(line) !== samples.length) throw failure();
    const id = line.slice(0, samples.length > 0 ? line.indexOf('\t') : undefined).slice(0, ID_LENGTH);
    return { id, values: () => line.split('\t').slice(1).map(readCell) };
  });

  if (rows.length === 0) throw failure();
  if (rows.length === 1) throw failure('Invalid expression matrix: it needs samples as columns and genes as rows.');
  // The first row alone decides whether a column is numeric.
  if (!lines[0]?.split('\t').slice(1).every(looksNumeric)) throw failure('The table contains non-numeric columns.');
  if (samples.includes('pvalue')) throw failure("Invalid column 'pvalue'. Is this the result of an analysis?");
  if (new Set(rows.map(({ id }) => id)).size < rows.length) throw failure('Table contains duplicate genes');
  for (const { id } of rows) checkIdentifier(id);
  return { samples, rows };
}

function countTabs(line: string): number {
  let tabs = 0;
  for (let at = line.indexOf('\t'); at >= 0; at = line.indexOf('\t', at + 1)) tabs++;
  return tabs;
}

const INFINITE = /^[+-]?inf(inity)?$/i;

const looksNumeric = (cell: string): boolean =>
  /^nan?$/i.test(cell) || INFINITE.test(cell) || (cell.trim() !== '' && !Number.isNaN(Number(cell)));

/** A cell that is not a number silently becomes zero. */
function readCell(cell: string): number {
  const value = Number(cell);
  if (!Number.isNaN(value)) return value;
  return INFINITE.test(cell) ? Infinity : 0;
}

function checkIdentifier(id: string): void {
  const [character] = /[ ,;]/.exec(id) ?? [];
  if (!character) return;
  const reason = character === ';' ? "Identifiers contain ';'." : `Identifier '${id}' contains a '${character}'.`;
  throw new JobFailure(`Invalid gene/protein identifiers submitted. ${reason}`);
}

/** A name as R's `make.names` leaves it: `donor id` becomes `donor.id`. */
export const rName = (name: string): string =>
  name.replace(/^(?!\p{L}|\.(?!\d))/u, 'X').replace(/[^\p{L}\p{N}_.]/gu, '.');

/** A sample's name as NumPy and then R rewrite it. */
export function sanitiseName(name: string): string {
  const cleaned = name
    .trim()
    .replaceAll(' ', '_')
    .replace(/[^\p{L}\p{N}_]/gu, '');
  if (['print', 'return', 'file'].includes(cleaned)) return `${cleaned}_`;
  return rName(cleaned);
}
