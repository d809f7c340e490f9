import Papa from 'papaparse';
import { isNumeric } from '../../../domain/reading/matrix/numbers.js';
import { overLimit, refusal } from '../../../domain/reading/problem.js';
import { median, share, type Row } from '../../../domain/reading/rows.js';
import { blankRowTest } from './blank-rows.js';
import { joined, take } from './bytes.js';

const LONGEST_LINE = 8 * 1024 * 1024;
const MOST_LINES_IN_A_CELL = 50;
const SEPARATOR_LINE = /^"?sep=([^"])"?$/i;

/** Whole lines, a chunk's worth at a time, whichever way they end. */
async function* linesOf(text: AsyncIterable<string>): AsyncGenerator<string[]> {
  let partial = '';
  let afterReturn = false;
  for await (const whole of text) {
    if (whole === '') continue;
    const chunk: string = afterReturn && whole.startsWith('\n') ? whole.slice(1) : whole;
    afterReturn = whole.endsWith('\r');
    const lines = chunk.split(chunk.includes('\r') ? /\r\n?|\n/ : '\n');
    lines[0] = partial + lines[0];
    if (lines[0].length > LONGEST_LINE) throw overLimit('A line is longer than the limit of 8 MB.');
    partial = lines.pop() ?? '';
    yield lines;
  }
  if (partial !== '') yield [partial];
}

/** The cells, if each is in quotes and holds none. That is the usual case, and takes less than half the parser's time. */
function plainlyQuoted(text: string, delimiter: string): string[] | undefined {
  if (text.length < 2 || !text.startsWith('"') || !text.endsWith('"')) return undefined;
  const cells = text.slice(1, -1).split(`"${delimiter}"`);
  return cells.some((cell) => cell.includes('"')) ? undefined : cells;
}

/** The cells of a record, or undefined if it ends inside quotes. */
function split(record: string, delimiter: string): string[] | undefined {
  if (delimiter === ' ') {
    if (!/"|\t| {2}/.test(record)) return record.trim().split(' ');
    const cells = record.matchAll(/"((?:[^"]|["\\]"){0,5000})"(?!\S)|\S+/g);
    return Array.from(cells, ([bare, inQuotes]) => inQuotes?.replace(/["\\]"/g, '"') ?? bare);
  }
  const lastQuote = record.lastIndexOf('"');
  if (lastQuote < 0) return record.split(delimiter);
  // R quotes only the names, and splitting the numbers after them needs no parser.
  const end = record.indexOf(delimiter, lastQuote);
  const quoted = (end < 0 ? record : record.slice(0, end)).trimEnd().replaceAll(`${delimiter} "`, `${delimiter}"`);
  const plain = plainlyQuoted(quoted, delimiter);
  const { data, errors } = plain
    ? { data: [plain], errors: [] }
    : Papa.parse<string[]>(quoted, { delimiter, newline: '\r' });
  if (errors.some(({ code }) => code === 'InvalidQuotes')) return record.split(delimiter);
  if (errors.length > 0) return undefined;
  return (data[0] ?? []).concat(end < 0 ? [] : record.slice(end + 1).split(delimiter));
}

/** The separator that gives the most lines the same number of cells. */
function findDelimiter(all: string[]): string {
  const filled = all.filter((line) => line.trim() !== '');
  const declared = SEPARATOR_LINE.exec(filled[0] ?? '')?.[1];
  if (declared) return declared;
  const data = filled.filter((line) => !/^"?[#!`]/.test(line));
  const lines = (data.length > 0 ? data : filled).slice(0, 100);
  const agreement = (delimiter: string): number => {
    const widths = lines.map((line) => split(line, delimiter)?.length ?? 0);
    const usual = median(widths);
    if (usual < 2) return 0;
    const isHeaderOfR = (width: number, at: number): boolean => at === 0 && width === usual - 1 && width > 1;
    return widths.filter((width, at) => width === usual || isHeaderOfR(width, at)).length / widths.length;
  };
  // Names hold spaces far more often than tabs, so a tab always wins and a space only as the last resort.
  if (share(lines, (line) => line.trim().includes('\t')) >= 0.5) return '\t';
  const [best = ','] = [';', ',', '|'].toSorted((a, b) => agreement(b) - agreement(a));
  const isInHeader = lines.find((line) => line.trim().includes(' ') || line.includes(best))?.includes(best);
  const areSpacedNumbers = lines.slice(1).every((line) => {
    const values = split(line, ' ')?.slice(1) ?? [];
    return values.length > 1 && values.every((cell) => isNumeric(cell) && !cell.endsWith(','));
  });
  if (agreement(' ') >= agreement(best) && areSpacedNumbers && lines.length > 1) return ' ';
  if (agreement(' ') > agreement(best) && (agreement(best) < 0.5 || !isInHeader)) return ' ';
  return agreement(best) > 0 ? best : '\t';
}

async function* rowsOf(batches: AsyncIterable<string[]>, delimiter: string): AsyncGenerator<Row[]> {
  const isBlank = blankRowTest();
  let line = 0;
  let open: string[] = [];
  const unclosed = (): Error => refusal(`Line ${line - open.length + 1} opens a quote that is not closed.`);
  for await (const lines of batches) {
    const rows: Row[] = [];
    for (const text of lines) {
      if (++line === 1 && SEPARATOR_LINE.test(text)) continue;
      open.push(text);
      const isStillOpen = open.length > 1 && !text.includes('"');
      const cells = isStillOpen ? undefined : split(open.join('\n'), delimiter);
      if (!cells) {
        if (open.length > MOST_LINES_IN_A_CELL) throw unclosed();
        continue;
      }
      // Two stray quotes would swallow the rows between them.
      const holdsRows = (cell: string): boolean => cell.includes('\n') && cell.split(delimiter).length >= cells.length;
      if (open.length > 1 && cells.some(holdsRows)) throw unclosed();
      if (!isBlank(cells)) rows.push({ line: line - open.length + 1, cells });
      open = [];
    }
    yield rows;
  }
  if (open.length > 0) throw unclosed();
}

export async function readDelimited(
  text: AsyncIterable<string>,
): Promise<{ delimiter: string; batches: AsyncIterable<Row[]> }> {
  let [count, size] = [0, 0];
  const { taken, rest } = await take(linesOf(text), (lines) => {
    count += lines.length;
    size += lines.reduce((sum, line) => sum + line.length, 0);
    return count >= 200 || size >= 1 << 20;
  });
  const delimiter = findDelimiter(taken.flat());
  return { delimiter, batches: rowsOf(joined(taken, rest), delimiter) };
}
