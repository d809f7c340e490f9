import { overLimit } from '../../../domain/reading/problem.js';
import { counted } from '../../../domain/text/format.js';

/** The height of a worksheet: a spreadsheet may export that many empty rows, but never more. */
const MOST_BLANK_ROWS = 1_048_576;

/** Returns a test for blank rows that refuses a file with too many of them. */
export function blankRowTest(): (cells: string[]) => boolean {
  let blanks = 0;
  return (cells) => {
    if (cells.some((cell) => cell.trim() !== '')) return false;
    if (++blanks <= MOST_BLANK_ROWS) return true;
    throw overLimit(`The file has more than the limit of ${counted(MOST_BLANK_ROWS, 'blank row')}.`);
  };
}
