import { counted } from '../../text/format.js';
import type { ReadLimits } from '../inspection.js';
import { overLimit, question, quotedCells, refusal } from '../problem.js';
import { clean, columnOf, isComment, range, share, type Grid, type Row } from '../rows.js';
import { chosenColumns } from './columns.js';
import type { Headed } from './header.js';
import { isNumeric, isText } from './numbers.js';
import type { Hints, Structure } from './structure.js';
import { isIdLabel, isSampleLabel, isSummaryRow, namesAre } from './vocabulary.js';
import { widthCheck } from './width.js';

const firstTextColumn = ({ header, body }: Headed): number =>
  range(Math.min(header.length, 3)).find(
    (column) => isSampleLabel(header[column] ?? '') || share(columnOf(body, column), isText) > 0.5,
  ) ?? 0;

/** Asks, rather than guesses, when the samples seem to be in the rows. */
export function checkOrientation(table: Headed, grid: Grid, hints: Hints, limits: ReadLimits): void {
  const { header, body } = table;
  const labels = columnOf(body, firstTextColumn(table));
  const [across, down] = [namesAre(header.slice(1)), namesAre(labels)];
  const isExpected = (name: string): boolean => hints.expected?.has(name) === true;
  if (hints.orientation || down === 'genes' || across === 'samples' || share(header, isExpected) > 0.5) return;
  const isWide = header.length - 1 > body.length && (grid.headIsAll || header.length > limits.maxSamples);
  const corner = header[0] ?? '';
  const isOddlyWide = isWide && (isSampleLabel(corner) || (header.length > 20 && !isIdLabel(corner)));
  if (across === 'genes' || down === 'samples' || isOddlyWide || share(labels, isExpected) > 0.5) {
    throw question('The matrix looks transposed, with a row for each sample and a column for each gene.', {
      orientation: ['samples-in-rows', 'genes-in-rows'],
    });
  }
}

/** Walks lines of tab-separated cells side by side, a column at a time. */
function* columnsOf(lines: string[], labels: Row[]): Generator<Row[]> {
  const cursors = lines.map(() => 0);
  for (const label of labels) {
    const cells = lines.map((line, at) => {
      const start = cursors[at] ?? 0;
      const end = line.indexOf('\t', start);
      cursors[at] = end + 1;
      return line.slice(start, end);
    });
    yield [{ line: label.line, cells: [...label.cells, ...cells] }];
  }
}

/** Turns a matrix with a row for each sample the usual way round. */
export async function transpose(
  table: Headed,
  grid: Grid,
  hints: Hints,
  limits: ReadLimits,
): Promise<{ structure: Structure; rest: Grid['rest'] }> {
  const { header, body } = table;
  const wanted = hints.idColumn === undefined ? [] : [hints.idColumn];
  const [nameColumn = firstTextColumn(table)] = chosenColumns(header, 'idColumn', wanted);
  const ignored = new Set(chosenColumns(header, 'ignoreColumns', hints.ignoreColumns));
  const isGene = (column: number): boolean => {
    const cells = columnOf(body, column);
    return column > nameColumn && !ignored.has(column) && (cells.some(isNumeric) || !cells.some(isText));
  };
  const genes = range(header.length).filter(isGene);
  const aside = header.filter((_, column) => column !== nameColumn && !isGene(column));

  const checkWidth = widthCheck(table, genes.at(-1) ?? 0, grid.delimiter);
  const samples: { name: string; line: number; values: string }[] = [];
  for (const batches of [[body], grid.rest]) {
    for await (const rows of batches) {
      for (const row of rows) {
        const name = clean(row.cells[nameColumn]);
        if (isComment(row) || isSummaryRow(name)) {
          aside.push(`line ${row.line}`);
          continue;
        }
        if (name === '') throw refusal(`Line ${row.line} has no sample name in column ${nameColumn + 1}.`);
        checkWidth(row);
        const values = `${genes.map((column) => clean(row.cells[column])).join('\t')}\t`;
        if (samples.push({ name, line: row.line, values }) > limits.maxSamples) {
          throw overLimit(
            `The matrix has more than the limit of ${counted(limits.maxSamples, 'sample')} (REACTOME_FLOW_MAX_SAMPLES).`,
          );
        }
      }
    }
  }
  const labels = genes.map((column) => ({ line: column + 1, cells: [header[column] ?? ''] }));
  const rest = columnsOf(
    samples.map(({ values }) => values),
    labels,
  );
  const structure: Structure = {
    kind: 'transposed matrix',
    header: ['', ...samples.map(({ name }) => name)],
    body: range(100).flatMap(() => {
      const next = rest.next();
      return next.done ? [] : next.value;
    }),
    idColumn: 0,
    samples: samples.map(({ name }, at) => ({ name, column: at + 1 })),
    notes: [
      ...table.notes,
      'The matrix is transposed: its rows are read as samples.',
      ...(aside.length > 0 ? [`Set aside, as not data: ${quotedCells(aside)}.`] : []),
    ],
    locate: (row, column) => `Line ${samples[column - 1]?.line}, column ${row.line}`,
  };
  return { structure, rest };
}
