import { posix } from 'node:path';
import { refusal } from '../../../../domain/reading/problem.js';
import type { Zip } from './zip.js';

export interface Worksheet {
  name: string;
  part: string;
  isHidden: boolean;
}

export interface Workbook {
  sheets: Worksheet[];
  sharedStrings: string[];
  /** By style index, whether a number is shown as a date. */
  dateStyles: boolean[];
  /** The day that is number 0. */
  epoch: number;
}

const WORKBOOK = 'xl/workbook.xml';

const isBuiltInDate = (id: number): boolean =>
  (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) || (id >= 50 && id <= 58);
const isDateFormat = (code: string): boolean =>
  /[dmyhs]/i.test(code.slice(0, 255).replace(/"[^"]*"|\[[^\]]*\]|[\\_*].|General|Standard/gi, ''));

/** Excel writes control characters as `_x000D_`. */
export const unescaped = (text: string): string =>
  text.replace(/_x([\dA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));

async function readSharedStrings(zip: Zip, part: string | undefined): Promise<string[]> {
  const strings: string[] = [];
  let [current, isPhonetic] = ['', false];
  if (!part) return strings;
  await zip.read(part, {
    open: (tag) => (isPhonetic ||= tag === 'rPh'),
    close: (tag, text) => {
      if (tag === 't' && !isPhonetic) current += text;
      if (tag === 'rPh') isPhonetic = false;
      if (tag !== 'si') return;
      strings.push(unescaped(current));
      current = '';
    },
  });
  return strings;
}

async function readDateStyles(zip: Zip, part: string | undefined): Promise<boolean[]> {
  const custom = new Map<string, boolean>();
  const styles: boolean[] = [];
  let inCellStyles = false;
  if (!part) return styles;
  await zip.read(part, {
    open: (tag, { numFmtId = '0', formatCode = '' }) => {
      if (tag === 'numFmt') custom.set(numFmtId, isDateFormat(formatCode));
      if (tag === 'xf' && inCellStyles) styles.push(custom.get(numFmtId) ?? isBuiltInDate(Number(numFmtId)));
      inCellStyles ||= tag === 'cellXfs';
    },
    close: (tag) => (inCellStyles &&= tag !== 'cellXfs'),
  });
  return styles;
}

export async function readWorkbook(zip: Zip): Promise<Workbook> {
  if (!zip.has(WORKBOOK)) {
    throw refusal('The file is a zip archive but not an xlsx workbook. Unpack it, or save the table as xlsx or CSV.');
  }
  const links: { id?: string; kind: string; part: string }[] = [];
  await zip.read('xl/_rels/workbook.xml.rels', {
    open: (_, { Id: id, Type: type = '', Target: target = '' }) => {
      const part = posix.resolve('/xl', target).slice(1);
      if (zip.has(part) && links.length < 5000) links.push({ id, kind: posix.basename(type), part });
    },
  });
  const sheets: Worksheet[] = [];
  let epoch = Date.UTC(1899, 11, 30);
  await zip.read(WORKBOOK, {
    open: (tag, { name = '', state = 'visible', date1904, ...others }) => {
      if (date1904 === '1' || date1904 === 'true') epoch = Date.UTC(1904, 0, 1);
      if (tag !== 'sheet') return;
      const id = Object.entries(others).find(([key]) => key.endsWith(':id'))?.[1];
      const part = links.find((link) => link.id === id && link.kind === 'worksheet')?.part;
      if (part && sheets.every((sheet) => sheet.part !== part))
        sheets.push({ name, part, isHidden: state !== 'visible' });
    },
  });
  const partOf = (kind: string): string | undefined => links.find((link) => link.kind === kind)?.part;
  return {
    sheets,
    epoch,
    sharedStrings: await readSharedStrings(zip, partOf('sharedStrings')),
    dateStyles: await readDateStyles(zip, partOf('styles')),
  };
}
