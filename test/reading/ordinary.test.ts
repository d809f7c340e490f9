import { expect, test } from '@jest/globals';
import { inspect, read, saved, tabbed } from './files.js';
import { xlsx } from './workbook.js';

const GENES = ['TP53', 'EGFR', 'MYC', 'ACTB', 'CD4'];
/** No two columns correlate. */
const VALUES = [
  [500, 100, 900, 300, 700, 200],
  [900, 700, 100, 200, 300, 500],
  [100, 900, 700, 500, 200, 300],
  [300, 300, 200, 900, 900, 100],
  [700, 500, 500, 700, 100, 900],
];
const GROUPS = ['a', 'a', 'a', 'b', 'b', 'b'];

const matrix = (names: string[]) =>
  tabbed(
    ['gene', ...names].join('|'),
    ...GENES.map((gene, at) => [gene, ...VALUES[at].slice(0, names.length)].join('|')),
  );
const sheetOf = (names: string[]) =>
  saved(tabbed('sample|group', ...names.map((name, at) => `${name}|${GROUPS[at]}`).reverse()));

test.each(['control|t1|t2|t3|t4', 'HeLa|A549|MCF7|HEK293|K562|Jurkat'])('%s are all samples', async (header) => {
  const samples = header.split('|');
  expect(await inspect(matrix(samples))).toMatchObject({ outcome: 'read', samples });
});

test('a control is a sample even if only the others agree', async () => {
  const content = tabbed('gene|Input|p1|p2|p3|p4', 'TP53|90|1|2|3|4', 'EGFR|5|10|20|30|40', 'MYC|40|100|200|300|400');
  expect((await inspect(content)).samples).toEqual(['Input', 'p1', 'p2', 'p3', 'p4']);
});

test('a column of another size is asked about among samples that do not correlate', async () => {
  const content = matrix(['extra', 't1', 't2', 't3', 't4']).replace(/^\w+\t\d+/gm, '$&00');
  expect((await inspect(content)).choices).toContainEqual({ option: 'ignoreColumns', values: ['extra'] });
});

test.each(['Total|Poly1|Poly2|Poly3', 'GC|Naive|Memory|Plasma', 'Max|Ben|Tom|Anna', 'Pos|Pos.1|Neg.1|Neg.2'])(
  'the first of %s is not dropped as annotation',
  async (header) => {
    const samples = header.split('|');
    expect((await inspect(matrix(samples))).choices).toContainEqual({ option: 'keepColumns', values: [samples[0]] });
    expect(await inspect(matrix(samples), { samples: sheetOf(samples) })).toMatchObject({
      samples,
      factors: { group: ['a', 'a', 'a', 'b'] },
    });
  },
);

test.each(['GC|t1|t2|t3', 'chr|pos|liver|lung', 'length|GC|liver|lung'])(
  'annotation in %s is set aside unasked',
  async (header) => {
    const names = header.split('|');
    expect((await inspect(matrix(names))).samples).toEqual(names.filter((name) => !/GC|chr|pos|length/.test(name)));
  },
);

test('a start and an end that span each gene are annotation', async () => {
  const content = tabbed('gene|start|end|liver|lung', 'TP53|100|900|1|2', 'MYC|2000|2500|10|20');
  expect((await inspect(content)).samples).toEqual(['liver', 'lung']);
});

test.each(['Total|4', 'Total|n = 4', 'Total:|4 samples'])("a sheet's last line %s is no sample", async (line) => {
  const samples = ['t1', 't2', 't3', 't4'];
  expect((await inspect(tabbed('sample|group', 't1|a', 't2|a', 't3|b', 't4|b', line))).samples).toEqual(samples);
});

test.each(['SD_1|SD_2|SD_3|HFD_1|HFD_2|HFD_3', 'Norm_1|Norm_2|Norm_3|Rev_1|Rev_2|Rev_3'])(
  'a group for each of %s makes them all samples',
  async (header) => {
    const samples = header.split('|');
    expect((await read(matrix(samples), { groups: GROUPS })).inspection).toMatchObject({ outcome: 'read', samples });
    expect((await read(matrix(samples), { groups: GROUPS.slice(3) })).inspection.outcome).toBe('needs-choice');
  },
);

test('a count of groups does not settle doubts that could cancel out', async () => {
  const { inspection } = await read(matrix(['GC', 'Naive', 'Memory', 'score']), { groups: GROUPS.slice(3) });
  expect(inspection.choices).toContainEqual({ option: 'keepColumns', values: ['GC', 'score'] });
});

test.each([{ xml: '<f>1+1</f>' }, { attributes: 't="e"', xml: '<v>#REF!</v>' }])(
  'a sample of formulas without values is refused: $xml',
  async (cell) => {
    const content = xlsx({ counts: [['gene', 't1', 't2', 't3'], ...GENES.map((gene) => [gene, cell, 1, 2])] });
    expect((await inspect(content)).message).toMatch(/^Line 2, column 2 \("t1"\)/);
  },
);

test('a remark beside a worksheet is not blamed on a separator', async () => {
  const content = xlsx({ counts: [['gene', 't1', 't2'], ...GENES.map((gene) => [gene, 1, 2]), ['CD8A', 1, 2, 'odd']] });
  expect((await inspect(content)).message).toMatch(/^Line 7 .* right of the table/);
});

test('groups that are merged along a row reach each of their samples', async () => {
  const names = ['t1', 't2', 't3', 't4'];
  const after = '<mergeCells><mergeCell ref="B2:C2"/><mergeCell ref="D2:E2"/></mergeCells>';
  const samples = saved(
    xlsx(
      {
        design: [
          ['sample', ...names],
          ['group', 'a', null, 'b'],
        ],
      },
      { after },
    ),
  );
  expect((await inspect(matrix(names), { samples })).factors).toEqual({ group: ['a', 'a', 'b', 'b'] });
});

test("featureCounts' summary is refused", async () => {
  const content = tabbed('Status|a.bam|b.bam', 'Assigned|900|800', 'Unassigned_Unmapped|3|4');
  expect((await inspect(content)).message).toMatch(/summary that featureCounts writes/);
});

test("NetworkAnalyst's classes become factors", async () => {
  const content = tabbed('#NAME|t1|t2|t3', '#CLASS|a|a|b', '#CLASS:sex|f|m|f', 'TP53|1|2|3', 'MYC|10|20|30');
  expect(await inspect(content)).toMatchObject({
    samples: ['t1', 't2', 't3'],
    columnSums: [11, 22, 33],
    factors: { class: ['a', 'a', 'b'], sex: ['f', 'm', 'f'] },
  });
});

test('a sheet may name the samples of a GEO series by title', async () => {
  const table = matrix(['GSM1', 'GSM2', 'GSM3', 'GSM4']);
  const series = (titles: string) =>
    `${tabbed(`!Sample_title|${titles}`, '!series_matrix_table_begin')}${table}!series_matrix_table_end\n`;
  const samples = sheetOf(['w', 'x', 'y', 'z']);
  expect((await inspect(series('w|z|x|y'), { samples })).factors).toEqual({ group: ['a', 'b', 'a', 'a'] });
  expect((await inspect(series('w|z|x|x'), { samples })).outcome).toBe('refuse');
});
