import { counted, refusal } from './problem.js';
import { clean, type Row } from './rows.js';

/** A cell too many or too few moves the values after it into the wrong samples. */
export function checkWidth({ line, cells }: Row, headerWidth: number, leastWidth: number): void {
  const isLong = cells.length > headerWidth && cells.slice(headerWidth).some((cell) => clean(cell) !== '');
  if (!isLong && cells.length >= leastWidth) return;
  const cause = isLong ? 'A value may hold the separator' : 'A value is lost, or the file is cut short';
  throw refusal(`Line ${line} has ${counted(cells.length, 'cell')} where the header has ${headerWidth}. ${cause}.`);
}
