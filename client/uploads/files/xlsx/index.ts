import { question, quotedCell, quotedCells, refusal } from '../../../../domain/reading/problem.js';
import type { Row } from '../../../../domain/reading/rows.js';
import { readWorkbook, type Workbook, type Worksheet } from './workbook.js';
import { rowsOfSheet, type Merge } from './worksheet.js';
import type { Zip } from './zip.js';

/** The worksheet that was asked for, if any, and the option that asks. */
export interface SheetChoice {
  option: 'sheet' | 'samplesSheet';
  name?: string;
}

/** Whether a sheet begins with several rows of several cells, as opposed to nothing or a page of remarks. */
async function holdsTable(zip: Zip, book: Workbook, sheet: Worksheet): Promise<boolean> {
  let [seen, wide] = [0, 0];
  for await (const rows of rowsOfSheet(zip, book, sheet)) {
    wide += rows.filter(({ cells }) => cells.filter(Boolean).length > 1).length;
    if (wide > 1 || (seen += rows.length) > 1000) break;
  }
  return wide > 1;
}

async function chooseSheet(zip: Zip, book: Workbook, { option, name }: SheetChoice): Promise<Worksheet> {
  if (name !== undefined) {
    const named = book.sheets.find((sheet) => sheet.name.trim() === name.trim());
    if (named) return named;
    throw question(`The workbook has no sheet ${quotedCell(name)}.`, {
      [option]: book.sheets.map((sheet) => sheet.name),
    });
  }
  const visible = book.sheets.filter(({ isHidden }) => !isHidden);
  const tables: Worksheet[] = [];
  for (const sheet of visible) if (visible.length > 1 && (await holdsTable(zip, book, sheet))) tables.push(sheet);
  if (tables.length > 1) {
    throw question('Several sheets of the workbook hold a table.', { [option]: tables.map((sheet) => sheet.name) });
  }
  const sheet = tables[0] ?? visible[0];
  if (!sheet) throw refusal('The workbook has no visible worksheet.');
  return sheet;
}

export async function readXlsx(
  zip: Zip,
  choice: SheetChoice,
  notes: string[],
  merges: Merge[],
): Promise<AsyncGenerator<Row[]>> {
  const book = await readWorkbook(zip);
  const sheet = await chooseSheet(zip, book, choice);
  const others = book.sheets.filter((other) => other !== sheet).map(({ name }) => name);
  if (others.length > 0) notes.push(`The sheet ${quotedCell(sheet.name)} is read, and not ${quotedCells(others)}.`);
  return rowsOfSheet(zip, book, sheet, merges);
}
