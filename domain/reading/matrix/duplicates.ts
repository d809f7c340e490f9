import { counted } from '../../text/format.js';
import { quotedCells } from '../problem.js';

const PAR_Y = '_PAR_Y';

export interface RowGroups {
  /** By row, the identifier under which it is sent; undefined for a row that is merged into another. */
  sentIds: (string | undefined)[];
  /** For an identifier that is written more than once, the rows that make its values. */
  sources: Map<string, number[]>;
  notes: string[];
}

export function groupRows(written: string[], counts: boolean): RowGroups {
  const isCopy = (row: number): boolean => written[row]?.endsWith(PAR_Y) === true;
  const sentIds: RowGroups['sentIds'] = written.map((id, row) => (isCopy(row) ? id.slice(0, -PAR_Y.length) : id));
  // Sorting finds the few duplicates in a fraction of the memory that a map of all identifiers takes.
  const twice = sentIds.toSorted().filter((id, at, sorted) => id === sorted[at - 1]);
  const sources = new Map<string, number[]>(twice.map((id = '') => [id, []]));
  sentIds.forEach((id = '', row) => {
    if ((sources.get(id)?.push(row) ?? 1) > 1) sentIds[row] = undefined;
  });

  const merged: string[] = [];
  for (const [id, rows] of sources) {
    const originals = rows.filter((row) => !isCopy(row));
    if (originals.length > 1) merged.push(id);
    // The Y copy of a pseudoautosomal gene is masked in alignment, so its zeros must not halve a mean.
    if (!counts && originals.length > 0) sources.set(id, originals);
  }
  const copies = written.filter((_, row) => isCopy(row)).length;
  const notes = [
    merged.length > 0 &&
      `${counted(merged.length, 'identifier')} with duplicate rows, merged by their ${counts ? 'sum' : 'mean'}: ${quotedCells(merged, 5)}.`,
    copies > 0 &&
      `${counted(copies, `${PAR_Y} row`)} ${counts ? 'added to' : 'left out in favour of'} the same gene on the X chromosome.`,
  ];
  return { sentIds, sources, notes: notes.filter((note) => note !== false) };
}

/** The sum or the mean of each column, over the values that are there. */
export function merge(rows: Iterable<number[]>, counts: boolean): number[] {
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
