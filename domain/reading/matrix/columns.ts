import { message, option } from '../../text/message.js';
import { question, quotedCell, quotedCells, refusal } from '../problem.js';
import { columnOf, isComment, range, share } from '../rows.js';
import { namedLikeAnnotation, namedLikeSamples, standingApart, unlikeTheRest } from './doubtful-columns.js';
import type { Headed } from './header.js';
import { isNumeric, isText } from './numbers.js';
import { sampleNameTest, shortHeaderQuestion } from './short-header.js';
import type { Hints, Structure, SampleColumn } from './structure.js';
import {
  isAnnotationLabel,
  isEnsemblId,
  isIdLabel,
  isRowNumberLabel,
  isStatisticLabel,
  isSummaryRow,
} from './vocabulary.js';

interface Column extends SampleColumn {
  /** Its filled cells among the first rows. */
  cells: string[];
  isText: boolean;
}

const labelOf = ({ name, column }: SampleColumn): string => name || `column ${column + 1}`;
const isWhole = ({ cells }: Column): boolean => cells.length > 0 && cells.every((cell) => /^\d+(?:\.0)?$/.test(cell));
export const countsRows = ({ cells }: { cells: string[] }): boolean =>
  cells.length > 2 && Number(cells[0]) <= 1 && cells.every((cell, at) => Number(cell) === Number(cells[0]) + at);

/** The columns that an option names. A name wins over a number, since samples can be called 1, 2 and 3. */
export function chosenColumns(header: string[], field: string, wanted: string[] = []): number[] {
  return wanted.flatMap((name) => {
    const named = range(header.length).filter((column) => header[column] === name);
    if (named.length > 0) return named;
    if (/^[1-9]\d*$/.test(name) && Number(name) <= header.length) return [Number(name) - 1];
    throw refusal(message`${option(field)} names ${quotedCell(name)}, but the columns are ${quotedCells(header)}.`);
  });
}

/** A formula that was saved without its value, or with an error for one. */
const FAILED_FORMULA = /^(?:=(?!")|#[A-Z/0]+[!?]$)/;

function profile({ header, body }: Headed): Column[] {
  const data = body.filter((row) => !isComment(row) && !isSummaryRow(row.cells[0] ?? ''));
  return header.map((name, column) => {
    const cells = columnOf(data, column).filter(Boolean);
    const texts = cells.filter((cell) => isText(cell) && !FAILED_FORMULA.test(cell)).length;
    // A sample with some bad cells stays a sample, so that those cells are reported.
    return { column, name, cells, isText: texts > 0 && texts > 4 * cells.filter(isNumeric).length };
  });
}

function findIdColumn(columns: Column[]): Column {
  const filled = columns.filter(({ cells }) => cells.length > 0);
  const [first] = filled;
  const isVaried = ({ cells }: Column): boolean => new Set(cells).size > cells.length / 2;
  const candidates = filled.filter((column) =>
    isIdLabel(column.name)
      ? !countsRows(column)
      : column.isText && !isAnnotationLabel(column.name) && (column === first || isVaried(column)),
  );
  const found =
    candidates.find((column) => column === first && (isIdLabel(column.name) || isVaried(column))) ??
    candidates.find(({ cells }) => share(cells, isEnsemblId) > 0.5) ??
    candidates.find(({ name }) => isIdLabel(name)) ??
    candidates[0];
  if (found) return found;
  if (first && (isIdLabel(first.name) || (isRowNumberLabel(first.name) && isWhole(first) && !countsRows(first)))) {
    return first;
  }
  throw refusal(message`No column holds gene or protein identifiers. If one does, name it with ${option('idColumn')}.`);
}

/** Without the number by which R tells repeated names apart: `gene.1`, `gene...3`. */
const stem = ({ name }: Column): string => name.replace(/[._]+\d+$/, '');

/** Files that were pasted side by side each bring their identifiers. */
function copiesOf(ids: Column | undefined, columns: Column[]): number[] {
  if (!ids?.name) return [];
  const known = new Set(ids.cells);
  return columns
    .filter((other) => other !== ids && stem(other) === stem(ids) && share(other.cells, (id) => known.has(id)) > 0.5)
    .map(({ column }) => column);
}

/** Tells identifiers, samples and annotation apart. `described` lists the columns that a format reserves for genes. */
export function assignColumns(
  table: Headed,
  hints: Hints,
  described: number[] = [],
): Pick<Structure, 'header' | 'body' | 'idColumn' | 'idCopies' | 'samples' | 'blankColumns' | 'notes'> {
  const { header, body } = table;
  if (body.every(isComment)) throw refusal('The file has no rows of data.');
  const all = profile(table);
  const ignored = new Set(chosenColumns(header, 'ignoreColumns', hints.ignoreColumns));
  const kept = new Set(chosenColumns(header, 'keepColumns', hints.keepColumns));
  const isBlank = ({ name, cells }: Column): boolean => name === '' && cells.length === 0;
  const columns = all.filter((column) => !ignored.has(column.column) && !isBlank(column));
  const [idColumn = findIdColumn(columns).column] = chosenColumns(
    header,
    'idColumn',
    hints.idColumn === undefined ? [] : [hints.idColumn],
  );
  const idName = header[idColumn] ?? '';
  const idCopies = copiesOf(all[idColumn], columns);
  const isSampleName = sampleNameTest(header, hints);
  if (!hints.idColumn && !hints.shortHeader && isSampleName(idName)) {
    throw shortHeaderQuestion(`The identifiers stand under ${quotedCell(idName)}, which looks like a sample's name.`);
  }

  const isVouchedFor = ({ column, name }: Column): boolean => kept.has(column) || hints.expected?.has(name) === true;
  const numbersRows = (column: Column): boolean =>
    column.column < idColumn &&
    (isRowNumberLabel(column.name) && !isSampleName(column.name)
      ? isWhole(column)
      : column === columns[0] && countsRows(column));
  const repeatsAnnotation = (column: Column): boolean =>
    isAnnotationLabel(stem(column)) &&
    columns.some(
      (other) => other !== column && stem(other) === stem(column) && other.cells.join() === column.cells.join(),
    );
  const isAnnotation = (column: Column): boolean =>
    described.includes(column.column) ||
    idCopies.includes(column.column) ||
    column.isText ||
    isIdLabel(column.name) ||
    isAnnotationLabel(column.name) ||
    repeatsAnnotation(column) ||
    numbersRows(column);
  const others = columns.filter(({ column }) => column !== idColumn);
  const samples = others.filter((column) => isVouchedFor(column) || !isAnnotation(column));

  const statistics = samples.filter((column) => isStatisticLabel(column.name) && !isVouchedFor(column));
  if (statistics.length > 0) {
    const which = statistics.map(({ name, column }) => `column ${column + 1} (${quotedCell(name)})`).slice(0, 8);
    throw refusal(
      `This is a table of results: the header has statistics in ${which.join(', ')}.`,
      message`The analysis needs a value for each sample. If the table also has those, leave out all other numbers with ${option('ignoreColumns')}.`,
    );
  }
  const unnamed = samples.find(({ name }) => name === '');
  if (unnamed) {
    const number = unnamed.column + 1;
    throw refusal(
      message`Column ${number} has values but no name. Name it, or leave it out with ${option('ignoreColumns')} ${number}.`,
    );
  }
  // An empty column is only a spacer, so it does not set its neighbours apart.
  const spaced = new Map(all.filter((column) => !isBlank(column)).map(({ column }, at) => [column, at]));
  const cellsOf = ({ column }: Column): string[] => columnOf(body, column);
  const numbersAside = others.filter(
    (column) =>
      isAnnotation(column) &&
      !isVouchedFor(column) &&
      !described.includes(column.column) &&
      share(column.cells, isNumeric) > 0.5,
  );
  // A sample sheet settles some doubts, by naming the column or not.
  const hasSheet = Boolean(hints.expected?.size);
  const [maybeAnnotation, maybeSamples] = [
    namedLikeAnnotation(samples),
    hasSheet ? [] : namedLikeSamples(numbersAside, samples, header, cellsOf),
  ];
  // So does a group for each sample, unless a column wrongly kept could make up for one wrongly set aside.
  const isCounted = samples.length === hints.sampleCount && (maybeAnnotation.length === 0 || maybeSamples.length === 0);
  const doubtful = new Set([
    ...standingApart(samples, ({ column }) => spaced.get(column) ?? 0),
    ...(isCounted ? [] : [...maybeAnnotation, ...maybeSamples]),
    ...(hasSheet ? [] : unlikeTheRest(samples, isSampleName, cellsOf)),
  ]);
  const unsure = others.filter((column) => doubtful.has(column) && !isVouchedFor(column)).map(labelOf);
  if (unsure.length > 0) {
    throw question('Some columns of numbers may not be samples.', { ignoreColumns: unsure, keepColumns: unsure });
  }

  const used = new Set([idColumn, ...samples.map(({ column }) => column)]);
  const aside = all.filter((column) => !used.has(column.column) && !isBlank(column)).map(labelOf);
  const ids = quotedCell(labelOf({ name: idName, column: idColumn }));
  return {
    header,
    body,
    idColumn,
    idCopies,
    samples: samples.map(({ column, name }) => ({ column, name })),
    blankColumns: all.filter((column) => isBlank(column) && !ignored.has(column.column)).map(({ column }) => column),
    notes: [
      ...table.notes,
      ...(aside.length > 0
        ? [`Identifiers come from ${ids}. Set aside, as not samples: ${quotedCells(aside, 200)}.`]
        : []),
    ],
  };
}
