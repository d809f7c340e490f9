import { expect, test } from '@jest/globals';
import { inspect, read, sentText, tabbed } from './files.js';
import { xlsx } from './workbook.js';

const GENES = [
  { id: 'ENSG00000141510', symbol: 'TP53', entrez: 7157, values: '1|20|300', total: 321 },
  { id: 'ENSG00000146648', symbol: 'EGFR', entrez: 1956, values: '4|50|600', total: 654 },
  { id: 'ENSG00000136997', symbol: 'MYC', entrez: 4609, values: '7|80|900', total: 987 },
];
/** A table whose rows hold the named fields of each gene. */
const table = (header: string, fields: string) =>
  tabbed(header, ...GENES.map((gene) => fields.replace(/\w+/g, (field) => gene[field])));
const asWorkbook = (text: string) =>
  xlsx({
    data: text
      .trim()
      .split('\n')
      .map((line) => line.split('\t').map((cell) => Number(cell) || cell)),
  });
const RIGHT = { outcome: 'read', samples: ['S1', 'S2', 'S3'], columnSums: [12, 150, 1800] };
const ASKED = { outcome: 'needs-choice', choices: [{ option: 'shortHeader', values: ['yes', 'no'] }] };

test.each([
  ['S1|S2|S3|', 'id|values'],
  ['S1|S2|S3|symbol|', 'id|values|symbol'],
  ['S1|S2|S3|symbol|', 'entrez|values|symbol'],
  ['symbol|S1|S2|S3|', 'id|symbol|values'],
  ['Length|S1|S2|S3|', 'id|total|values'],
  ['entrez|S1|S2|S3', 'id|entrez|values'],
  ['Genes of interest|S1|S2|S3|', 'id|values|symbol'],
  ['gene|S1|S2|S3|description', 'id|values'],
])('the names %s are lined up with %s', async (header, fields) => {
  expect(await inspect(table(header, fields))).toMatchObject(RIGHT);
  expect(await inspect(asWorkbook(table(header, fields)))).toMatchObject(RIGHT);
});

test.each([
  ['Genes of interest|S1|S2|S3|', 'id|values|total', { shortHeader: 'no', ignoreColumns: ['5'] }],
  ['GeneID|S1|S2|S3|', 'entrez|values|total', { shortHeader: 'no', ignoreColumns: ['5'] }],
  ['GeneID|S1|S2|S3', 'symbol|entrez|values', { shortHeader: 'yes' }],
  ['S1|S2|S3|notes', 'id|values|', { shortHeader: 'yes' }],
])('the names %s over %s need a choice', async (header, fields, answer) => {
  for (const content of [table(header, fields), asWorkbook(table(header, fields))]) {
    expect(await inspect(content)).toMatchObject(ASKED);
    expect(await inspect(content, answer)).toMatchObject(RIGHT);
  }
});

test('a symbol is never moved over the first sample to make room for an unnamed total', async () => {
  const found = await inspect(table('gene|symbol|S1|S2|S3|', 'id|symbol|values|total'));
  expect(found.message).toContain('Column 6 has values but no name');
});

test('the groups tell what names without a series do not', async () => {
  const groups = { liver: 'x', lung: 'x', skin: 'y' };
  const content = table('liver|lung|skin|', 'id|values');
  expect(await inspect(content)).toMatchObject(ASKED);
  expect(sentText((await read(content, { groups })).dataset)).toBe(table('|liver|lung|skin', 'id|values'));
  expect((await read(table('liver|lung|skin|notes', 'id|values|'), { groups })).inspection).toMatchObject(ASKED);
});

test.each([
  ['a length', table('gene|S1|S2|S3|Length', 'id|values|total')],
  ['a length, between spaces', table('gene|S1|S2|S3|Length', 'id|values|total').replaceAll('\t', ' ')],
  ['an empty description', table('gene|S1|S2|S3|description', 'id|values|symbol').replace('EGFR', '')],
  ['a separator', table('gene|S1|S2|S3', 'id|values|')],
])('a row that lost a cell is refused although it ends in %s', async (_, content) => {
  expect(await inspect(content)).toMatchObject(RIGHT);
  expect((await inspect(content.replace(/\s50/, ''))).message).toMatch(/^Line 3 has 4 cells where .* 5\./);
});

test('a row may leave off the text that follows its values', async () => {
  const content = table('gene|S1|S2|S3|description', 'id|values|symbol').replace('\tEGFR', '');
  expect(await inspect(content)).toMatchObject(RIGHT);
});

test("a few numbers beyond the header do not pass for R's last sample", async () => {
  expect(await inspect(table('x|S1|S2|S3', 'id|values|total').replace('654', ''))).toMatchObject(ASKED);
});
