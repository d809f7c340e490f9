import { expect, test } from '@jest/globals';
import { inspect, read, saved, tabbed } from './files.js';

const MATRIX = tabbed('gene|X1.a|b|c|d', 'TP53|1|2|3|4', 'MYC|5|6|7|8');
const GROUPS = ['wt', 'ko', 'wt', 'ko'];
const ROWS = ['d|ko', 'c|wt', 'b|ko', '1-a|wt'];
const joined = (sheet: string, options = {}) => inspect(MATRIX, { samples: saved(sheet), ...options });

test.each([
  ['any name for its id column', tabbed('tube|group', ...ROWS)],
  ['the id column last', tabbed('group|tube', ...ROWS.map((row) => row.split('|').reverse().join('|')))],
  ['a title', tabbed('My samples', '', 'tube|group', ...ROWS)],
  ['details above', tabbed('Samples|4', 'Made by|me', 'sample|group', ...ROWS)],
  ['a commented header', tabbed('#SampleID|group', ...ROWS)],
  ['no header', tabbed(...ROWS)],
  ["R's short header", tabbed('"group"', ...ROWS).replaceAll('\t', ' ')],
  ["R's empty corner", tabbed('""|"group"', ...ROWS).replaceAll('\t', ',')],
  [
    'a row for each lane',
    tabbed('sample|group|lane|fastq_1', ...[1, 2].flatMap((lane) => ROWS.map((row) => `${row}|${lane}|${lane}.fq.gz`))),
  ],
  ['samples across', tabbed('sample|d|c|b|1-a', 'group|ko|wt|ko|wt')],
  ['CLS indexes', '4 2 1\n# wt ko\n0 1 0 1\n'],
  ['CLS names', '4\t2\t1\n#ko\twt\nwt\tko\twt\tko\n'],
])('a sheet with %s gives the groups in the order of the matrix', async (_, sheet) => {
  const { outcome, message, factors } = await joined(sheet);
  expect({ outcome, message, factors }).toEqual({ outcome: 'read', factors: { group: GROUPS } });
});

test.each([
  [
    'a missing sample',
    tabbed('sample|group', ...ROWS).replace('c\t', 'C\t'),
    /not in the sample sheet: "c".* not in the matrix: "C"/,
  ],
  ['no sample in common', tabbed('sample|group', 'x|wt', 'y|ko'), /not in the sample sheet: "X1.a", "b".* "x", "y"/],
  ['a sample in two groups', tabbed('sample|group', ...ROWS, 'b|wt'), /Lines 4 and 6 .* "b", but differ in "group"/],
  ['a cell too many', tabbed('sample|group', ...ROWS).replace('b\tko', 'b\tk\to'), /Line 4 has 3 cells/],
  ['a CLS file of other samples', '3 2 1\n# wt ko\n0 1 0\n', /4 samples.* 3 labels/],
  ['a CLS file that contradicts itself', '4 2 1\n# wt ko\n0 1 0\n', /announces 4 samples/],
])('%s is refused', async (_, sheet, message) => {
  expect(await joined(sheet)).toMatchObject({ outcome: 'refuse', message: expect.stringMatching(message) });
});

test('spare samples, unstated values and levels that look alike are named', async () => {
  const { notes, factors } = await joined(tabbed('sample|group', 'd|NA', 'c|WT', 'b|ko', '1-a|wt', 'spare|ko'));
  expect(factors).toEqual({ group: ['wt', 'ko', 'WT', ''] });
  expect(notes.join('\n')).toMatch(/no value[^]*"WT", "wt" look alike[^]*left out: "spare"/);
});

test('two columns that name the samples in different orders need a choice', async () => {
  const sheet = tabbed('old|new|group', 'b|c|wt', 'c|b|ko', 'd|d|ko', '1-a|1-a|wt');
  expect((await joined(sheet)).choices).toEqual([{ option: 'sampleColumn', values: ['old', 'new'] }]);
  expect((await joined(sheet, { sampleColumn: 'new' })).factors.group).toEqual(GROUPS);
});

test('a CLS file that two conventions read in opposite ways needs a choice', async () => {
  const cls = '4 2 1\n# ko wt\n1 0 1 0\n';
  expect((await joined(cls)).choices).toMatchObject([{ option: 'clsLabels' }]);
  expect((await joined(cls, { clsLabels: 'index' })).factors.group).toEqual(GROUPS);
  expect((await joined(cls, { clsLabels: 'appearance' })).factors.group).toEqual(GROUPS.toReversed());
});

test('inline groups go by position in a list, and by name in a record', async () => {
  const table = { samples: ['X1.a', 'b', 'c', 'd'], factors: [{ name: 'group', values: GROUPS }] };
  expect((await read(MATRIX, { groups: GROUPS })).dataset?.table).toEqual(table);
  expect((await read(MATRIX, { groups: { d: 'ko', c: 'wt', b: 'ko', '1-a': 'wt' } })).dataset?.table).toEqual(table);
  expect((await read(MATRIX, { groups: GROUPS.slice(1) })).inspection.outcome).toBe('refuse');
});

test('a sheet alone shows its factors, and is never analysed as a matrix', async () => {
  const sheet = tabbed('sample|group|age|weight', 'a|wt|31|60', 'b|ko|42|70', 'c|wt|53|80');
  expect(await inspect(sheet)).toMatchObject({
    outcome: 'read',
    kind: 'sample sheet',
    samples: ['a', 'b', 'c'],
    rows: null,
  });
  expect((await read(sheet)).inspection.message).toContain('describes samples');
});

test('a sheet alone with two factors to compare needs a choice', async () => {
  const found = await inspect(tabbed('id|line|treatment|rep', 'a|x|none|1', 'b|x|drug|1', 'c|y|none|2', 'd|y|drug|2'));
  expect(found.choices).toEqual([{ option: 'factor', values: ['line', 'treatment'] }]);
});

test('a contrasts file shows its rows', async () => {
  const { contrasts } = await inspect('id,variable,reference,target\nfirst,condition,wt,ko\n');
  expect(contrasts).toEqual([{ id: 'first', variable: 'condition', reference: 'wt', target: 'ko' }]);
});
