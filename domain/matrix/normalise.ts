import type { DataType } from '../samples.js';
import { LOG2_CEILING } from './collect.js';
import { isCounts, needsLog2 } from './data-type.js';
import { normaliseIds } from './identifiers.js';
import { counted, listed, refusal } from './problem.js';
import type { Matrix } from './read-matrix.js';
import type { ReadingChoices } from './reading.js';
import { formatValue } from './value-store.js';

/** A matrix that obeys the service's rules, and all that was changed to make it so. */
export interface Normalised {
  rows: number;
  notes: string[];
  tsv: () => Iterable<string>;
}

const CHUNK_CHARACTERS = 1 << 16;
const PAR_Y = '_PAR_Y';

/** The service fails on a hash, takes a backslash for an escape, and refuses a column whose letters spell pvalue. */
const acceptedName = (name: string): string =>
  name.replace(/[#\\]/g, '_').replace(/^\W*p\W*v\W*a\W*l\W*u\W*e\W*$/, '$&_');

/** For each identifier its first row, and for a first row the later ones with the same identifier. */
function groupRows(
  ids: string[],
  counts: boolean,
): { first: Map<string, number>; later: Map<number, number[]>; notes: string[] } {
  const first = new Map<string, number>();
  const later = new Map<number, number[]>();
  const place = (id: string, row: number): void => {
    const earlier = first.get(id);
    if (earlier === undefined) first.set(id, row);
    else if (later.get(earlier)?.push(row) === undefined) later.set(earlier, [row]);
  };
  const copies: [string, number][] = [];
  ids.forEach((id, row) => (id.endsWith(PAR_Y) ? copies.push([id.slice(0, -PAR_Y.length), row]) : place(id, row)));
  const merged = [...later.keys()].map((row) => ids[row] ?? '');
  // The Y copy of a pseudoautosomal gene is masked in alignment, so its zeros must not halve a mean.
  for (const [id, row] of copies) if (counts || !first.has(id)) place(id, row);

  const notes = [
    merged.length > 0 &&
      `${counted(merged.length, 'identifier')} with duplicate rows, merged by their ${counts ? 'sum' : 'mean'}: ${listed(merged, 5)}.`,
    copies.length > 0 &&
      `${counted(copies.length, `${PAR_Y} row`)} ${counts ? 'added to' : 'left out in favour of'} the same gene on the X chromosome.`,
  ];
  return { first, later, notes: notes.filter((note) => note !== false) };
}

function valueNotes({ facts }: Matrix, type: DataType, log2: boolean | undefined, zeroIsMissing: boolean): string[] {
  const missing = facts.missing + (zeroIsMissing ? facts.zeros : 0);
  const first = facts.firstMissing ? ` (the first: ${facts.firstMissing.replace('Line', 'line')})` : '';
  const effect = isCounts(type)
    ? 'which is a count of zero.'
    : 'and on a log2 scale 0 is a real level, often far from the measured ones. It drops a row with too many of them ' +
      '(max_missing_values); in the rows that stay they can inflate or reverse fold changes. Consider imputing first.';
  const formula = type === 'rnaseq_norm' ? 'log2(x + 1)' : 'log2(x)';
  const lost =
    (zeroIsMissing && facts.zeros > 0) || facts.firstNegative ? ' Values without a logarithm become missing.' : '';
  return [
    log2 && `As ${type}, the values are log2-transformed, by ${formula}; --transform none prevents it.${lost}`,
    log2 === false && !isCounts(type) && `As ${type}, the values are taken to be on a log2 scale already.`,
    missing > 0 && `${counted(missing, 'missing value')}${first} sent as NA. The service reads NA as 0, ${effect}`,
    isCounts(type) && facts.fractions > 0 && 'Some counts have fractions; they are sent unrounded.',
    isCounts(type) &&
      facts.fractions > 0 &&
      facts.max <= LOG2_CEILING &&
      `No value is above ${LOG2_CEILING}, so they look like logarithms and not like counts. Check --type.`,
  ].filter((note) => typeof note === 'string');
}

/** The sum or the mean of each column, over the values that are there. */
function merge(rows: Iterable<number[]>, counts: boolean): number[] {
  const [sums, sizes]: [number[], number[]] = [[], []];
  for (const values of rows) {
    values.forEach((value, at) => {
      const isThere = !Number.isNaN(value);
      sums[at] = (sums[at] ?? 0) + (isThere ? value : 0);
      sizes[at] = (sizes[at] ?? 0) + (isThere ? 1 : 0);
    });
  }
  return sums.map((sum, at) => (sizes[at] ? sum / (counts ? 1 : sizes[at]) : NaN));
}

export function normalise(matrix: Matrix, type: DataType, transform: ReadingChoices['transform']): Normalised {
  const { facts, values, samples } = matrix;
  const counts = isCounts(type);
  if (counts && facts.firstNegative) {
    throw refusal(`${facts.firstNegative} is negative, which a count cannot be. If these are not counts, give --type.`);
  }
  if (facts.zeros === facts.present) throw refusal('Every value of the matrix is 0.');
  const log2 = needsLog2(matrix, type, transform);
  const offset = type === 'rnaseq_norm' ? 1 : 0;
  const zeroIsMissing = log2 === true && offset === 0;
  const identifiers = normaliseIds(matrix.ids);
  const { first, later, notes: merges } = groupRows(identifiers.ids, counts);
  const header = samples.map(acceptedName);
  // The service's own example ends with these rows, and a copy of it must be sent as the same bytes.
  const counters = [...matrix.starCounters].filter(
    ([, row]) => counts && row.every((n) => Number.isInteger(n) && n >= 0),
  );
  const renamed = samples.filter((name, at) => name !== header[at]);

  function* valuesOf(rows: number[]): Generator<number[]> {
    for (const row of rows) yield values.values(row).map((value) => (zeroIsMissing && value === 0 ? NaN : value));
  }
  const scaled = (value: number): number => (!log2 ? value : value + offset > 0 ? Math.log2(value + offset) : NaN);
  function textOf(row: number): string {
    if (!log2 && !later.has(row)) return values.text(row);
    const merged = merge(valuesOf([row, ...(later.get(row) ?? [])]), counts);
    return `\t${merged.map((value) => formatValue(scaled(value))).join('\t')}`;
  }
  function* tsv(): Generator<string> {
    let chunk = `\t${header.join('\t')}\n`;
    for (const [id, row] of first) {
      if (chunk.length >= CHUNK_CHARACTERS) {
        yield chunk;
        chunk = '';
      }
      chunk += `${id}${textOf(row)}\n`;
    }
    yield chunk + counters.map(([id, row]) => `${id}\t${row.join('\t')}\n`).join('');
  }

  const notes = [...identifiers.notes, ...merges, ...valueNotes(matrix, type, log2, zeroIsMissing)];
  const silent = samples.filter((_, at) => counts && matrix.columnSums[at] === 0);
  if (silent.length > 0) notes.push(`Every count is 0 in ${listed(silent)}; --ignore-columns leaves a sample out.`);
  if (counters.length > 0) notes.push("STAR's N_ rows are sent last; the service drops them before it normalises.");
  if (renamed.length > 0) notes.push(`Sent under a changed name, which the service accepts: ${listed(renamed)}.`);
  if (first.size < 10) notes.push('The service needs at least 10 identifiers that Reactome knows.');
  return { rows: first.size, notes, tsv };
}
