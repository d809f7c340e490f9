import { inspect as printed } from 'node:util';
import { expect, test } from '@jest/globals';
import { describeInspection } from '../../client/cli/inspect.js';
import { inspect, read, sentText, tabbed } from './files.js';

const withValues = (...cells: string[]) => tabbed('gene|a|b', ...cells.map((cell, at) => `G${at}|${cell}|0`));

test.each([
  [['1.234', '0.5'], 1.734],
  [['1,234', '0,5'], 1.734],
  [['1.234', '7.125'], 8.359],
  [['1.234', '5', '2000'], 2006.234],
  [['1,234', '1,000,000'], 1001234],
  [['1.234', '2.000,5'], 3234.5],
  [['1 234,5', '1e3', '−2,5'], 2232],
])('the other cells settle what %j mean', async (cells, sum) => {
  expect(await inspect(withValues(...cells))).toMatchObject({ outcome: 'read', columnSums: [sum, 0] });
});

test.each([
  [['1.234', '5'], 6.234, 1239],
  [['1,234', '5'], 1239, 6.234],
  [['1,234', '1.234'], 1235.234, 1235.234],
])('%j need the decimal mark to be chosen', async (cells, withPoint, withComma) => {
  const content = withValues(...cells);
  expect((await inspect(content)).choices).toEqual([{ option: 'decimal', values: ['point', 'comma'] }]);
  expect((await inspect(content, { decimal: 'point' })).columnSums).toEqual([withPoint, 0]);
  expect((await inspect(content, { decimal: 'comma' })).columnSums).toEqual([withComma, 0]);
});

test('a guess about the mark does not survive late proof against it', async () => {
  const content = withValues('1,234', ...Array<string>(1500).fill('1'), '0.5');
  expect(await inspect(content)).toMatchObject({ outcome: 'needs-choice', message: expect.stringContaining('1,234') });
});

test.each([
  ['rnaseq_counts', '6|8', '3|4', 'sum'],
  ['rnaseq_norm', '3|8', '3|4', 'mean'],
])('duplicates in %s are merged, and a Y copy does not dilute its gene', async (type, merged, copied, how) => {
  const content = tabbed(
    'gene|a|b',
    'ENSG00000000001.5|2|NA',
    'ENSG00000000002.1|3|4',
    'ENSG00000000001.6|4|8',
    'ENSG00000000002.1_PAR_Y|0|0',
  );
  const { inspection, dataset } = await read(content, { type });
  expect(sentText(dataset)).toBe(tabbed('|a|b', `ENSG00000000001|${merged}`, `ENSG00000000002|${copied}`));
  expect([inspection.rows, dataset?.rows]).toEqual([4, 2]);
  expect(dataset?.notes.join('\n')).toMatch(new RegExp(`Ensembl version[^]*their ${how}[^]*_PAR_Y[^]*reads NA as 0`));
});

test("identifiers and names are sent within the service's rules", async () => {
  const long = 'L'.repeat(30);
  const ids = ['P04637;P00533', 'MYC /// MAX', 'HLA A#1', 'AL356986.1', '1-Mar', `${long}a`, `${long}b`];
  const content = `gene\t#1\tb\\t\n${[...ids, 'sp|P01106|MYC_HUMAN'].map((id) => `${id}\t1\t2\n`).join('')}`;
  const { dataset } = await read(content);
  const [header, ...rows] = sentText(dataset).trimEnd().split('\n');
  expect(header).toBe('\t_1\tb_t');
  expect(dataset?.table.samples).toEqual(['#1', 'b\\t']);
  const cut = long.slice(2);
  expect(rows.map((row) => row.split('\t')[0])).toEqual([
    'P04637',
    'MYC',
    'HLA_A_1',
    'AL356986.1',
    '1-Mar',
    `${cut}~1`,
    `${cut}~2`,
    'P01106',
  ]);
  expect(dataset?.notes.join()).toMatch(/Excel .* dates.*"1-Mar"/);
});

test.each([
  ['rnaseq_norm', undefined, ['1023', '0'], ['10', '0']],
  ['microarray_norm', undefined, ['1024', '0'], ['10', 'NA']],
  ['proteomics_int', undefined, ['25.50', '-1'], ['25.5', '-1']],
  ['proteomics_int', 'none', ['1024', '2'], ['1024', '2']],
  ['proteomics_int', 'log2', ['4', '0.5'], ['2', '-1']],
  [
    'proteomics_int',
    'log2',
    ['3', '0.3', '1.0007', '0.9999999', '-1'],
    ['1.584963', '-1.736966', '0.00101', '0', 'NA'],
  ],
  ['proteomics_int', 'log2', ['1.41421356', '1023.9999'], ['0.5', '10']],
  ['rnaseq_counts', undefined, ['1023.5', '1E3'], ['1023.5', '1000']],
])('%s with transform %s sends %j as %j', async (type, transform, cells, sent) => {
  const matrix = (values: string[], corner = '') =>
    tabbed(`${corner}|a|b`, ...values.map((value, at) => `G${at}|${value}|${value}`));
  expect(sentText((await read(matrix(cells, 'gene'), { type, transform })).dataset)).toBe(matrix(sent));
});

test.each([
  ['proteomics_int', true],
  ['microarray_norm', true],
  ['rnaseq_norm', false],
])('zeros among logarithms of %s get a warning: %s', async (type, isWarned) => {
  const { dataset } = await read(tabbed('gene|a|b', 'TP53|25.5|0', 'MYC|0|21.25'), { type });
  expect(sentText(dataset)).toBe(tabbed('|a|b', 'TP53|25.5|0', 'MYC|0|21.25'));
  expect(/2 values of exactly 0 .*not measured/.test(dataset?.notes.join() ?? '')).toBe(isWarned);
});

test('a scale that the values do not show is asked for', async () => {
  const { inspection } = await read(withValues('60.5', '2'), { type: 'rnaseq_norm' });
  expect(inspection.choices).toEqual([{ option: 'transform', values: ['log2', 'none'] }]);
});

test('only plain counts go without a type', async () => {
  expect((await read(withValues('10', '2'))).dataset?.type).toBe('rnaseq_counts');
  const { inspection, dataset } = await read(withValues('10.5', '2.5'));
  expect(dataset).toBeUndefined();
  expect(inspection).toMatchObject({
    outcome: 'needs-choice',
    suggestedType: 'rnaseq_norm',
    message: expect.stringContaining('`type`'),
  });
});

test('a person sees each sample beside its sum and group, and a log sees none of them', async () => {
  const result = await read(tabbed('gene|first|second', 'TP53|1000|2', 'MYC|500|4'), { groups: ['wt', 'ko'] });
  expect(describeInspection(result.inspection)).toMatch(
    /^Read: matrix, 2 samples, 2 rows\n[^]*first +1,500 +wt\n +second +6 +ko/,
  );
  expect(printed(result)).toBe('{ inspection: [inspection], dataset: [dataset] }');
});
