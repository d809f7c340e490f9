// Whether each cell of a sample sheet stands under its own name.
import { tally } from '../../text/format.js';
import { isFactorLabel, oneOf } from '../matrix/vocabulary.js';
import { checkWidth } from '../matrix/width.js';
import { quotedCell, refusal, type ReadingProblem } from '../problem.js';
import { allDistinct, columnOf, filledWidth, share, type Row } from '../rows.js';

export interface AlignedHeader {
  header: string[];
  notes: string[];
  /** Why the header cannot be trusted, should the table turn out to be a sample sheet. */
  doubt?: ReadingProblem;
}

const namesSamples = oneOf('sample(?:id|name)?s?', 'id', 'name');

/** Whether R wrote the header, with no cell for its row names. Undefined if a last column without a name fits as well. */
function isShort(header: string[], body: Row[]): boolean | undefined {
  const [corner = ''] = header;
  const [first, second] = [columnOf(body, 0), columnOf(body, 1)];
  const overhang = share(body, ({ cells }) => filledWidth(cells) === filledWidth(header) + 1);
  if (corner === '' || overhang === 0 || !allDistinct(first.filter(Boolean))) return false;
  const isLineShort = body.every(({ cells }) => cells.length > header.length);
  if (isFactorLabel(corner) && (isLineShort || header.length > filledWidth(header))) return true;
  if (namesSamples(corner)) {
    if (!allDistinct(second)) return false;
    if (first.every((cell, at) => cell === second[at] || cell === String(at + 1))) return true;
  }
  return isLineShort || (overhang < 0.5 ? false : undefined);
}

export function alignSheetHeader(header: string[], body: Row[]): AlignedHeader {
  const verdict = isShort(header, body);
  if (verdict) {
    const note = "The sample sheet's header is one cell short, as R writes it: its first name is the second column's.";
    return { header: ['', ...header.slice(0, filledWidth(header))], notes: [note] };
  }
  if (verdict === false) return { header, notes: [] };
  const doubt = refusal(
    `The last column of the sample sheet has no name, so ${quotedCell(header[0] ?? '')} could name the first column or, ` +
      'as R writes it, the second. Put a name over every column.',
  );
  return { header, notes: [], doubt };
}

/** A row may stop early only if its last cell plainly belongs to that column, and not to the next. */
export function checkRows(header: string[], rows: Row[]): void {
  const tallies = new Map<number, Map<string, number>>();
  const timesIn = (column: number, cell: string): number => {
    const counts = tallies.get(column) ?? tally(columnOf(rows, column));
    tallies.set(column, counts);
    return counts.get(cell) ?? 0;
  };
  const isInPlace = ({ cells }: Row): boolean => {
    const last = cells.at(-1) ?? '';
    return timesIn(cells.length - 1, last) > 1 && timesIn(cells.length, last) === 0;
  };
  const width = filledWidth(header);
  for (const row of rows) checkWidth(row, header.length, row.cells.length < width && isInPlace(row) ? 0 : width);
}
