// Compares a result's files with a release's saved tables, which are read here without the product's code.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect } from '@jest/globals';
import { parseHTML } from 'linkedom';

/** Wording may improve from one release to the next; the facts may not change. */
export const facts = (view) =>
  JSON.parse(JSON.stringify(view, (key, value) => (['message', 'notes', 'caveats'].includes(key) ? undefined : value)));

/** The text of a saved run's tables, by names such as `pathways-1`. */
export function savedTables(release: string, runId: string): Record<string, string> {
  const folder = join('test', 'fixtures', release, 'store', 'runs', runId, 'results');
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return Object.fromEntries(
    names.map((name) => [name.replace('.tsv.gz', ''), gunzipSync(readFileSync(join(folder, name))).toString()]),
  );
}

export const textsOf = async (result): Promise<Record<string, string>> =>
  Object.fromEntries(await Promise.all(result.files().map(async (file) => [file.name, await file.text()])));

export const cellsOf = (tsv: string) =>
  tsv
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split('\t'));

const recordsOf = ([header, ...rows]: string[][]) =>
  rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])));

/** The service mangles the names of scored samples, which are a table's last columns. A result has the real ones. */
const named = ([header, ...rows]: string[][], { comparison, samples }) => [
  comparison ? header : [...header.slice(0, -samples.length), ...samples],
  ...rows,
];

/** Later releases may add columns after the saved ones. */
function expectTable(text: string, saved: string[][], sandbox: boolean) {
  const cells = cellsOf(text);
  expect(cells.map((row) => row.slice(0, saved[0].length))).toEqual(saved);
  if (sandbox) expect(new Set(recordsOf(cells).map((row) => row.Sandbox))).toEqual(new Set(['SANDBOX']));
}

/** Whether `shown` is `value`, rounded to the digits that it has. */
function isRounded(shown: string, value: number) {
  const [, decimals = '', exponent = '0'] = /^-?\d+(?:\.(\d+))?(?:e([-+]?\d+))?$/.exec(shown) ?? [];
  const unit = 10 ** (Number(exponent) - decimals.length);
  // "1" may stand for 0.9998, but not for 0.6.
  return Math.abs(Number(shown) - value) <= Math.min(unit, 0.01) * 0.5001;
}

/** A row shows these in this order, perhaps among others. Right values become exact, so that a diff shows the rest. */
function expectRow(row: string[] | undefined, wanted: (string | number)[]) {
  const rest = [...(row ?? [])];
  const found = wanted.map((value) => {
    const at = rest.findIndex((cell) => (typeof value === 'number' ? isRounded(cell, value) : cell === value));
    return at < 0 ? `not in: ${row?.join(' | ')}` : (rest.splice(0, at + 1), value);
  });
  expect(found).toEqual(wanted);
}

const tested = ({ Name, Pathway, Direction, FDR, PValue, NGenes }: Record<string, string>) => [
  Name,
  Pathway,
  Direction,
  ...[FDR, PValue, NGenes].map(Number),
];

/** Some sentence has both of a dataset's counts. */
function expectCounts(text: string, pathways: Record<string, string>[], { comparison, samples }) {
  const significant = pathways.filter(({ FDR }) => Number(FDR) < 0.05).length;
  const [first, second] = comparison ? [significant, pathways.length] : [pathways.length, samples.length];
  expect(text).toMatch(new RegExp(`(?<![\\w.-])${first} [a-z ]+ ${second} [a-z]`));
}

function expectReport(html: string, datasets) {
  const { document } = parseHTML(html);
  for (const [index, { dataset, pathways }] of datasets.entries()) {
    const section = document.querySelector(`#dataset-${index + 1}`);
    const rows = [...section.querySelectorAll('tbody tr')].map((row) => [...row.children].map((td) => td.textContent));
    expectCounts([...section.querySelectorAll('p')].map((p) => p.textContent).join('\n'), pathways, dataset);
    expect(rows).toHaveLength(pathways.length);
    for (const pathway of pathways) {
      const wanted = dataset.comparison
        ? [...tested(pathway), Number(pathway.av_foldchange)]
        : [pathway.Name, pathway.Pathway, ...dataset.samples.map((sample) => Number(pathway[sample]))];
      const row = rows.find((cells) => cells.includes(pathway.Pathway));
      expectRow(row, wanted);
    }
  }
}

const unescaped = (markdown: string) => markdown.replace(/\\(.)/g, '$1');

function expectSummary(markdown: string, datasets) {
  const sections = markdown.split(/^### /m).slice(1);
  for (const [index, { dataset, pathways }] of datasets.entries()) {
    const lines = sections[index].split('\n').filter((line) => pathways.some(({ Pathway }) => line.includes(Pathway)));
    expectCounts(sections[index], pathways, dataset);
    for (const [rank, { id }] of dataset.top.slice(0, 10).entries()) {
      const pathway = pathways.find(({ Pathway }) => Pathway === id);
      if (dataset.comparison) {
        const cells = lines[rank].split(/(?<!\\)\|/).map((cell) => unescaped(cell.trim()));
        expectRow(cells, tested(pathway));
      } else for (const part of [pathway.Name, id]) expect(unescaped(lines[rank])).toContain(part);
    }
  }
}

/** Checks every file of a result against the saved `tables` and the saved view of the `user`. */
export function expectFiles(texts: Record<string, string>, tables: Record<string, string>, user) {
  expect(facts(JSON.parse(texts['result.json']))).toMatchObject(facts(user));
  expect([...JSON.parse(texts['result.json']).files, 'result.json'].sort()).toEqual(Object.keys(texts).sort());
  for (const name of ['report.html', 'summary.md']) {
    expect(unescaped(texts[name])).toContain(user.runId);
    if (user.release) expect(texts[name]).toMatch(new RegExp(`release\\W+${user.release}\\b`, 'i'));
    if (user.sandbox) expect(texts[name]).toMatch(/sandbox run|made up|invented/i);
  }

  if (tables.mappings) expectTable(texts['mappings.tsv'], cellsOf(tables.mappings), user.sandbox);
  if (user.outcome !== 'complete') {
    expect(Object.keys(texts).filter((name) => name.endsWith('pathways.tsv'))).toEqual([]);
    return;
  }
  const datasets = user.datasets.map((dataset, index) => {
    const folder = user.datasets.length > 1 ? `${index + 1}-${dataset.name}/` : '';
    const [pathways, changes] = ['pathways', 'fold-changes'].map((name) =>
      named(cellsOf(tables[`${name}-${index + 1}`]), dataset),
    );
    expectTable(texts[`${folder}pathways.tsv`], pathways, user.sandbox);
    expectTable(texts[folder + (dataset.comparison ? 'fold_changes.tsv' : 'values.tsv')], changes, user.sandbox);
    return { dataset, pathways: recordsOf(pathways) };
  });
  expectReport(texts['report.html'], datasets);
  expectSummary(texts['summary.md'], datasets);
}
