import { counted } from '../../text/format.js';
import { refusal } from '../problem.js';
import { clean, columnOf, isComment, median, range, share, type Row } from '../rows.js';
import { isNumeric, isText } from './numbers.js';

/** A cell too many or too few moves the values after it into the wrong samples. */
export function checkWidth({ line, cells, numbers }: Row, headerWidth: number, leastWidth: number): void {
  const isLong = cells.length > headerWidth && cells.slice(headerWidth).some((cell) => clean(cell) !== '');
  if (!isLong && cells.length >= leastWidth) return;
  const surplus = numbers ? 'Delete what stands to the right of the table' : 'A value may hold the separator';
  const cause = isLong ? surplus : 'A value is lost, or the file is cut short';
  const usual = isLong || cells.length < headerWidth ? `the header has ${headerWidth}` : `others have ${leastWidth}`;
  throw refusal(`Line ${line} has ${counted(cells.length, 'cell')} where ${usual}. ${cause}.`);
}

/**
 * Checks the rows of a matrix that is read up to `lastColumn`. A line may leave off text that follows the numbers, but
 * only if it still ends in a number there: a lost cell would have pulled text or an empty cell into that place.
 */
export function widthCheck(
  { header, body }: { header: string[]; body: Row[] },
  lastColumn: number,
  delimiter: string | undefined,
): (row: Row) => void {
  if (delimiter === undefined) return (row) => checkWidth(row, header.length, 0);
  const data = body.filter((row) => !isComment(row));
  const holdsNumbers = (column: number): boolean =>
    share(columnOf(data, column), isNumeric) > share(columnOf(data, column), isText);
  const last = range(header.length).findLast((column) => column <= lastColumn || holdsNumbers(column)) ?? lastColumn;
  const usual = Math.max(last + 1, median(data.map(({ cells }) => cells.length)));
  return (row) => {
    const endsEarly = row.cells.length < usual && isNumeric(clean(row.cells[last]));
    checkWidth(row, header.length, endsEarly ? last + 1 : usual);
  };
}
