import { expect, test } from '@jest/globals';
import { inspect, saved, tabbed } from './files.js';

const NAMES = ['wt1', 'wt2', 'ko1', 'ko2'];
const GENES = ['TP53', 'EGFR', 'MYC'];
const COUNTS = ['1|2|3|4', '10|20|30|40', '100|200|300|400'];
const OTHERS = '7|7|7|7';
const READ = { outcome: 'read', samples: NAMES, rows: 3, firstId: 'TP53', columnSums: [111, 222, 333, 444] };

const named = (pattern = '$') => NAMES.map((name) => pattern.replace('$', name)).join('|');
const rows = (write: (gene: string, counts: string, at: number) => string = (gene, counts) => `${gene}|${counts}`) =>
  GENES.map((gene, at) => write(gene, COUNTS[at] ?? '', at));
const pasted = (second: string[]) =>
  tabbed(
    'gene|wt1|wt2|gene.1|ko1|ko2',
    ...rows((gene, counts, at) => `${gene}|${counts.replace(/^\d+\|\d+/, `$&|${second[at]}`)}`),
  );

test.each([
  [
    "featureCounts' extra attributes",
    [`Geneid|Chr|Start|End|Strand|Length|level|product|${named('$.bam')}`],
    rows((gene, counts) => `${gene}|1|5|9|+|5|2|NA|${counts}`),
  ],
  ['groups given as numbers', [`gene|${named()}`, 'group|1|1|2|2', 'batch|1|2|1|2'], rows()],
  ['a line of units', [`Hybridization REF|${named()}`, 'Composite Element REF|RMA|RMA|RMA|RMA'], rows()],
  ['more summary rows', [`gene|${named()}`], [...rows(), `_no_feature|${OTHERS}`, `Total mapped reads|${OTHERS}`]],
  ["pandas' line for the index", [`sample|${named()}`, 'gene_id||||'], rows()],
  ['a repeated length', [`gene|Length|${named()}|Length.1`], rows((gene, counts) => `${gene}|9|${counts}|9`)],
  ['a class before the genes', [`class|gene|${named()}`], rows((gene, counts) => `coding|${gene}|${counts}`)],
  ['row numbers saved twice', [`|X|gene|${named()}`], rows((gene, counts, at) => `${at}|${at * 3}|${gene}|${counts}`)],
  [
    'detection p-values',
    [`ID_REF|${named('$|Detection Pval')}`],
    rows((g, n) => `${g}|${n.replace(/\d+/g, '$&|0.5')}`),
  ],
  ['GCT without descriptions', ['#1.2', '3|4', `NAME|${named()}`], rows()],
  [
    'GCT with numbered rows',
    ['#1.3', '3|4|2|0', `id|Name|Description|${named()}`],
    rows((gene, counts, at) => `${at}|${gene}|x|${counts}`),
  ],
  [
    'MaxQuant saved by Perseus',
    [`${named('LFQ intensity $')}|C: Reverse|N: Score|T: Protein IDs`],
    [...rows((gene, counts) => `${counts}||3|${gene}`), `${OTHERS}|+|3|P1`],
  ],
  ['MaxQuant cut down to genes', [`Gene names|${named('LFQ intensity $')}`], rows()],
  [
    'MaxQuant with renamed samples',
    [`Protein IDs|${named()}|Potential contaminant`],
    [...rows((gene, counts) => `${gene}|${counts}|`), `P1|${OTHERS}|+`, `REV__P2|${OTHERS}|`],
  ],
])('reads %s', async (_, header, body) => {
  expect(await inspect(tabbed(...header, ...body))).toMatchObject(READ);
});

test('tables pasted side by side are read only if their rows agree', async () => {
  expect(await inspect(pasted(GENES))).toMatchObject(READ);
  expect((await inspect(pasted(['TP53', 'MYC', 'EGFR']))).message).toMatch(/^Line 3, column 4 .*"MYC" is not .*"EGFR"/);
});

test('a sample called V1 is not taken for row numbers', async () => {
  expect((await inspect(tabbed('V1|V2|gene', '5|6|TP53', '7|8|MYC'))).samples).toEqual(['V1', 'V2']);
});

test.each([
  ['$', '$_FPKM', 'unmarked'],
  ['$', 'norm.$', 'unmarked'],
  ['$_raw', '$_vst', 'raw'],
  ['counts.$', 'length.$', 'counts'],
  ['$_unstranded', '$_rev', 'unstranded'],
  ['$.x', '$.y', 'x'],
  ['$ MaxLFQ Intensity', '$ Intensity', 'maxlfq intensity'],
])('%s beside %s is one set of samples', async (wanted, other, measure) => {
  const content = tabbed(`gene|${named(wanted)}|${named(other)}`, ...rows((g, n) => `${g}|${n}|${OTHERS}`));
  expect((await inspect(content)).choices).toEqual([{ option: 'measure', values: expect.arrayContaining([measure]) }]);
  expect(await inspect(content, { measure })).toMatchObject(READ);
});

test('samples that are named like measures can all be kept', async () => {
  const content = tabbed('gene|Norm_1|Norm_2|RAW_1|RAW_2', ...rows());
  const samples = saved(tabbed('sample|group', 'Norm_1|a', 'Norm_2|a', 'RAW_1|b', 'RAW_2|b'));
  for (const options of [{ measure: 'all' }, { samples }]) {
    expect(await inspect(content, options)).toMatchObject({ outcome: 'read', columnSums: READ.columnSums });
  }
});

test('an unfamiliar column is asked about unless its values follow the samples', async () => {
  const withColumn = (...cells: number[]) =>
    inspect(tabbed(`gene|extra|${named()}`, ...rows((gene, counts, at) => `${gene}|${cells[at]}|${counts}`)));
  expect((await withColumn(900, 4000, 700)).choices).toContainEqual({ option: 'ignoreColumns', values: ['extra'] });
  expect((await withColumn(2, 30, 250)).samples).toEqual(['extra', ...NAMES]);
});

test.each([
  ['SILAC', 'Intensity ', ['L', 'H', 'a', 'L a', 'H a'], ['L a', 'H a']],
  ['SILAC after R', 'Intensity.', ['L', 'H', 'a', 'L.a', 'H.a'], ['L.a', 'H.a']],
  ['TMT after R', 'Reporter.intensity.', ['1', '2', '1.a', '2.a'], ['1.a', '2.a']],
  ['no labels', 'LFQ intensity ', ['1', '1 b', 'H', 'H 2'], ['1', '1 b', 'H', 'H 2']],
])("MaxQuant's totals are not samples: %s", async (_, prefix, columns, samples) => {
  const header = columns.map((name) => prefix + name).join('|');
  const content = tabbed(`Protein IDs|${header}`, ...rows((gene) => gene + '|5'.repeat(columns.length)));
  expect(await inspect(content)).toMatchObject({ outcome: 'read', samples });
});

test.each([
  ['a_vs_b.lfc|a_vs_b.padj|c_vs_b.lfc|c_vs_b.padj', /table of results/],
  ['FC_a|FDR_a|FC_b|FDR_b', /table of results/],
  ['PPEE|PPDE|PostFC|RealFC', /table of results/],
  ['sample|replicate|count|cpm', /long table/],
])('refuses the columns %s', async (header, message) => {
  expect((await inspect(tabbed(`gene|${header}`, ...rows()))).message).toMatch(message);
});

const SHEET = ['ko2|ko', 'wt1|wt', 'ko1|ko', 'wt2|wt'];
const GROUPS = ['wt', 'wt', 'ko', 'ko'];
const joined = (header: string, sheet: string) =>
  inspect(tabbed(`gene|${header}`, ...rows()), { samples: saved(sheet) });

test.each(['out/$_hisat2.bam', 'bams.$.bam', '$ReadsPerGene.out.tab', 'rsem/$.genes.results', '$_count'])(
  'a sheet names the columns %s by what differs',
  async (pattern) => {
    expect((await joined(named(pattern), tabbed('sample|group', ...SHEET))).factors).toEqual({ group: GROUPS });
  },
);

test('a sheet finds its samples in a path that R has renamed', async () => {
  const sheet = tabbed('sample|group', ...SHEET.map((row) => `1-${row}`));
  expect((await joined(named('out.1.$.sorted.bam'), sheet)).factors).toEqual({ group: GROUPS });
});

test("a sheet's row numbers do not pass for names", async () => {
  const sheet = tabbed('|sample|group', ...SHEET.map((row, at) => `${at + 1}|${row}`));
  expect((await joined('s_1.txt|s_2.txt|s_3.txt|s_4.txt', sheet)).message).toMatch(/not in the sample sheet/);
  expect((await joined('1|2|3|4', sheet)).choices).toEqual([{ option: 'sampleColumn', values: ['1', 'sample'] }]);
});

test.each([
  ['MAGE-TAB', tabbed('Source Name|group|Protocol REF|Protocol REF', ...SHEET.map((row) => `${row}|P1|P2`)), GROUPS],
  ['a remark below', tabbed('sample|group', ...SHEET, 'All were sequenced in May'), GROUPS],
  ['CLS names with spaces', tabbed('4|2|1', '#|wild type|ko', '0|0|1|1'), ['wild type', 'wild type', 'ko', 'ko']],
])('reads a sheet: %s', async (_, sheet, group) => {
  expect((await joined(named(), sheet)).factors).toEqual({ group });
});

test('a sheet that repeats the name of a factor is refused', async () => {
  const sheet = tabbed('sample|arm|arm', ...SHEET.map((row) => `${row}|x`));
  expect((await joined(named(), sheet)).message).toMatch(/several columns called "arm"/);
});
