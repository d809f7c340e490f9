import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from '@jest/globals';
import type { BrowserContextOptions, Page } from 'playwright-core';
import { colours } from '../../client/results/report/figure.js';
import { renderReport } from '../../client/results/report/index.js';
import { describeInBrowser, useBrowser } from '../support/browser.js';
import { describeRecorded } from '../support/recordings.js';
import {
  genes,
  HEADER,
  recordedInputs,
  reportOf,
  runNamed,
  runOf,
  sampleNames,
  scored,
  tableOf,
  tested,
} from './fixtures.js';

const camera = (pathways = tested(200)) => reportOf('Camera', [{ pathways, foldChanges: genes(300) }]);
const column = (page: Page, n: number) => page.locator(`.pathways tbody tr:visible > :nth-child(${n})`).allInnerTexts();
const sortBy = (page: Page, name: string) => page.locator('th button', { hasText: name }).click();
const textOf = (page: Page, selector = 'body') => page.locator(selector).innerText();
const plot = (page: Page, name: string) => page.getByRole('img', { name });

test('refuses tables that do not match the datasets', () => {
  const { view, tables } = runOf('Camera', [{ pathways: tested(3) }]);
  expect(() => renderReport(view, [])).toThrow('from 0 tables');
  expect(() => renderReport(view, [...tables, ...tables])).toThrow('from 2 tables');
});

describeInBrowser('the report in Chromium', () => {
  const newPage = useBrowser();

  /** Fails on any complaint, such as a blocked script or a coordinate that is not a number. */
  async function open(report: string, options?: BrowserContextOptions) {
    const page = await newPage(options);
    const complaints: string[] = [];
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('request', (request) => complaints.push(request.url()));
    await page.setContent(report);
    expect(complaints).toEqual([]);
    return page;
  }

  test('asks for nothing, and its policy stops what is slipped in', async () => {
    let [body, requests] = ['', [] as unknown[]];
    const server = createServer((request, response) => {
      if (request.url !== '/favicon.ico') requests.push(request.url);
      response.setHeader('content-type', 'text/html').end(body);
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    async function visit(report: string) {
      [body, requests] = [report, []];
      const page = await newPage();
      await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
      return { requests, scriptRan: (await page.title()) === 'ran' };
    }
    const withoutPolicy = (report: string) => report.replace('Content-Security-Policy', 'none');
    const tampered = camera().replace('</main>', '<img src="/pixel"><script>document.title = "ran"</script>');
    try {
      expect(await visit(withoutPolicy(camera()))).toEqual({ requests: ['/'], scriptRan: false });
      expect(await visit(tampered)).toEqual({ requests: ['/'], scriptRan: false });
      expect(await visit(withoutPolicy(tampered))).toEqual({ requests: ['/', '/pixel'], scriptRan: true });
    } finally {
      server.close().closeAllConnections();
    }
  });

  test.each(['Camera', 'ssGSEA'])('keeps names as text (%s)', async (method) => {
    const census = async (report: string) =>
      (await open(report)).$$eval('*', (all) => all.map((one) => [one.tagName, ...one.getAttributeNames()].join()));
    const named = (name: string) => renderReport(runNamed(name, method).view, runNamed(name, method).tables);
    const plain = await census(named('plain'));
    for (const name of ['"\'><u>&lt;', '</title><u>', '</svg></script><u x="1.2345">']) {
      expect(await census(named(name))).toEqual(plain);
      expect(await census(named('plain').replace('<h2>plain', `<h2>${name}`))).not.toEqual(plain);
      const page = await open(named(name));
      expect(await column(page, 1)).toEqual([name, name]);
      expect(await page.locator('svg').first().textContent()).toContain(name);
    }
    expect(await column(await open(named('a\u202eb')), 1)).toContain('a\\u202eb');
  });

  test('sorts numbers as numbers, with missing ones last both ways', async () => {
    const rows = [
      [0.2, 9],
      ['NA', 'NA'],
      ['1e-10', 100],
      [0, 20],
      ['9e-05', 3],
    ];
    const page = await open(camera(tableOf(HEADER, ...rows.map(([fdr, n], i) => [i, `P${i}`, 'Up', fdr, 0.1, n, 1]))));
    expect(await column(page, 4)).toEqual(['0', '1e-10', '9e-5', '0.2', 'NA']);
    await sortBy(page, 'FDR');
    expect(await column(page, 4)).toEqual(['0.2', '9e-5', '1e-10', '0', 'NA']);
    await sortBy(page, 'Genes');
    expect(await column(page, 6)).toEqual(['3', '9', '20', '100', 'NA']);
    expect(await textOf(page, '[aria-sort=ascending]')).toBe('Genes');
    await sortBy(page, 'Pathway');
    expect(await column(page, 1)).toEqual(['P0', 'P1', 'P2', 'P3', 'P4']);
    expect(await textOf(page)).toMatch(/reported as 0 is drawn[^]*for lack of a value: 1 pathway/);
  });

  test('searches and sorts all of 25,000 pathways, not only those on show', async () => {
    const page = await open(camera(tested(25_000)));
    expect(await textOf(page, 'output')).toBe('Showing 25 of 25,000');
    await page.getByText('Show more').click();
    expect(await column(page, 1)).toHaveLength(100);
    await sortBy(page, 'Genes');
    await sortBy(page, 'Genes');
    expect((await column(page, 1))[0]).toBe('Process 25000');
    await page.fill('input', 'hsa-24999 PROCESS');
    expect(await column(page, 1)).toEqual(['Process 24999']);
    await page.fill('input', '.*');
    expect(await textOf(page, 'output')).toBe('No pathway matches');
    expect(await page.locator('circle').count()).toBeLessThan(5000);
  });

  test('shows every row where scripts are off', async () => {
    const page = await open(camera(), { javaScriptEnabled: false });
    expect(await column(page, 1)).toHaveLength(200);
    expect(await page.locator('input').isVisible()).toBe(false);
  });

  test('says what was done', async () => {
    const groups = ['control', 'treated', 'other', 'treated', 'control', 'treated'];
    const page = await open(reportOf('Camera', [{ pathways: tested(3), groups, notes: ['Rounded.'] }]));
    expect((await textOf(page, '#methods')).split('\n')).toEqual(
      expect.arrayContaining([
        ...['Camera', '93', 'use_interactors = false', 'discrete_norm_function = TMM', 'Rounded.'],
        ...['condition: treated compared with control', 'Up means higher in treated than in control.'],
        ...['7,591 of 12,000 mapped to Reactome', 'c0ffee12'.repeat(8)],
      ]),
    );
    expect(await page.locator('details').allInnerTexts()).toEqual([
      'treated (test): 3 samples\nsample 2, sample 4, sample 6',
      'control (reference): 2 samples\nsample 1, sample 5',
      'In neither group: 1 sample\nsample 3',
    ]);
  });

  test("places a pathway by its fold change and colours it by the test's direction", async () => {
    const rows = [
      ['1', 'Contrary', 'Up', 0.001, 0.001, 5, -1],
      ['2', 'Plain', 'Up', 0.01, 0.01, 5, 1],
    ];
    const page = await open(camera(tableOf(HEADER, ...rows)));
    const dots = plot(page, 'Volcano plot of pathways').locator(`[fill="${colours.Up}"] circle`);
    const [contrary, plain] = await Promise.all(
      ['Contrary', 'Plain'].map((hasText) => dots.filter({ hasText }).boundingBox()),
    );
    expect(contrary!.x).toBeLessThan(plain!.x);
    expect(contrary!.y).toBeLessThan(plain!.y);
    expect(await textOf(page)).toContain('differs from the sign of the mean fold change in 1 pathway.');
    expect(await textOf(await open(camera()))).not.toContain('differs from the sign');
  });

  test("never shows PADOG's FDR without the word unadjusted", async () => {
    const labels = async (method: string) => {
      const input = { pathways: tested(60), caveats: [] };
      return new Set((await textOf(await open(reportOf(method, [input, input])))).match(/FDR( \(unadjusted\))?/g));
    };
    expect(await labels('PADOG')).toEqual(new Set(['FDR (unadjusted)']));
    expect(await labels('Camera')).toEqual(new Set(['FDR']));
  });

  test.each(HEADER)('does without the column %s', async (name) => {
    const { header, rows } = tested(5);
    const without = (cells: string[]) => cells.filter((_, index) => header[index] !== name);
    const input = { pathways: tableOf(without(header), ...rows.map(without)) };
    const page = await open(reportOf('Camera', [input, input]));
    expect(await column(page, 1)).toHaveLength(10);
    expect(await textOf(page)).toContain('fold changes are no longer available');
    expect(await textOf(page)).not.toMatch(/\b(NaN|undefined|null|Infinity|0 of)\b/);
  });

  test.each(['Camera', 'ssGSEA'])('does not read a missing table as zero (%s)', async (method) => {
    const zero = /\b0 (of|pathways)/;
    expect(
      await textOf(await open(reportOf(method, [{ pathways: tested(0), significantCount: 0, countsAreExact: true }]))),
    ).toMatch(zero);
    const text = await textOf(await open(reportOf(method, [{}, {}])));
    expect(text).toContain('The counts of pathways are not known.');
    expect(text).not.toMatch(zero);
  });

  test("falls back on the view's top pathways, and does not call them all", async () => {
    const { view } = runOf('Camera', [{ pathways: tested(200) }]);
    const page = await open(renderReport(view, [{ pathways: tableOf([]) }]));
    expect(await textOf(page, '.lead')).toBe('49 of 200 pathways have FDR below 0.05.');
    expect(await textOf(page, '.pathways h3')).toMatch(/^Some of the pathways/);
    expect(await column(page, 1)).toHaveLength(20);
  });

  test('draws each score under its own sample, even if names repeat', async () => {
    const pathways = tableOf(
      ['Pathway', 'Name', 'z', 'Name', 'z'],
      ['1', 'Flat', 0, 0, 'NA'],
      ['2', 'Steep', 1, 0, -1],
    );
    const page = await open(reportOf('ssGSEA', [{ pathways }]));
    const labels = (axis: string) => page.locator(`[aria-label="${axis}-axis tick label"] text`).allTextContents();
    expect([await labels('x'), await labels('y')]).toEqual([
      ['z', 'Name', 'z'],
      ['Steep', 'Flat'],
    ]);
    const fills = await page.$$eval('rect', (cells) =>
      cells
        .sort((a, b) => a.getBBox().y - b.getBBox().y || a.getBBox().x - b.getBBox().x)
        .map((cell) => cell.getAttribute('fill')),
    );
    const [high, zero, low] = ['rgb(213, 94, 0)', 'rgb(244, 244, 242)', 'rgb(0, 114, 178)'];
    expect(fills).toEqual([high, zero, low, zero, zero]);
    expect(await page.locator('svg text', { hasText: '×' }).count()).toBe(1);
    expect(await column(page, 6)).toEqual(['-1.00', 'NA']);
  });

  test('stays small with 2,000 samples, and says what it left out', async () => {
    const report = reportOf('ssGSEA', [{ pathways: scored(100, sampleNames(2000)) }]);
    const page = await open(report);
    expect(await textOf(page)).toContain('Only 60 of the 2,000 samples are drawn');
    expect(await page.locator('svg').textContent()).toContain('sample 2000');
    expect(report.length).toBeLessThan(300_000);
  });

  test('compares datasets by identifier, not by rank', async () => {
    const other = tableOf(HEADER, ['R-HSA-2', 'Two', 'Up', 0.0001, 0, 1, 1], ['R-HSA-1', 'One', 'Up', 0.04, 0, 1, 1]);
    const page = await open(reportOf('Camera', [{ pathways: tested(3) }, { name: 'Lung', pathways: other }]));
    expect(await page.locator('.side-by-side tbody td:not(:first-child)').allInnerTexts()).toEqual([
      ...['▲ 0.001', '▲ 0.04'],
      ...['▼ 0.002', '▲ 1e-4'],
      ...['▲ 0.003', 'not tested'],
    ]);
    expect(await textOf(page, '#comparison')).toMatch(/same direction: 1\b[^]*opposite: 1\b[^]*others: 0/);
  });

  test('marks a sandbox result in the title, on every heading and at any scroll position', async () => {
    const marks = async (sandbox: boolean) => {
      const page = await open(reportOf('Camera', [{ pathways: tested(30) }], { sandbox }));
      await page.locator('dd').last().scrollIntoViewIfNeeded();
      return page.evaluate(() => [
        document.title.startsWith('SANDBOX'),
        getComputedStyle(document.querySelector('figure h3')!, '::after').content === '"SANDBOX"',
        scrollY > 0 && document.elementFromPoint(5, 5)!.textContent!.startsWith('Sandbox run.'),
      ]);
    };
    expect(await marks(true)).toEqual([true, true, true]);
    expect(await marks(false)).toEqual([false, false, false]);
  });

  test.each(['Camera', 'ssGSEA'])('fits a phone, however long the names (%s)', async (method) => {
    const { view, tables } = runNamed('W'.repeat(200), method);
    const page = await open(renderReport(view, tables), { viewport: { width: 360, height: 700 } });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });

  test('explains an unsuccessful run', async () => {
    const page = await open(reportOf('Camera', [], { outcome: 'failed', serviceMessage: '<b>R</b> stopped' }));
    expect(await textOf(page)).toMatch(/^The pathway analysis failed[^]*The service said: <b>R<\/b> stopped/);
  });

  describeRecorded('with real results', () => {
    test.each([
      ['camera-mel-rna', 'Camera', 3, /354 of 2,389 pathways have FDR below[^]*mean fold change in 241 pathways/],
      ['padog-mel-rna', 'PADOG', 3, /226 of 2,389 pathways have FDR \(unadjusted\) below/],
      ['ssgsea-mel-rna', 'ssGSEA', 1, /2,380 pathways scored in 16 samples/],
      ['camera-two-datasets', 'Camera', 7, /2,117 pathways with a result in both/],
    ])('%s', async (name, method, plots, words) => {
      const report = reportOf(method, recordedInputs(name));
      const page = await open(report);
      expect(await textOf(page)).toMatch(words);
      expect(await page.locator('svg').count()).toBe(plots);
      expect(report.length).toBeLessThan(800_000);
    });
  });
});
