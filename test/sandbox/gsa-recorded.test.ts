import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { afterEach, expect, test } from '@jest/globals';
import { startGsaSandbox, type GsaSandbox } from '../../sandbox/gsa/server.js';
import { describeRecorded, recorded } from '../support/recordings.js';

const NOT_REPLAYED = {
  'they need a scripted fault, which gsa.test.ts covers':
    /^(analysis-(queue-full|request-expired|timeout)|storage-down|summary-expired)$/,
  "they depend on Reactome's own identifiers":
    /^(matrix-(few|none)-mapped|param-ssgsea-pathways|report-of-failed-run)$/,
  'their requests were too large to record': /^testsuite-(error-too-few|melanoma|sc-gsva)/,
  'the sandbox has no uploads, and its reports never queue or fail':
    /^(upload|report-(camera|failed|status-queued|without-pdf))$/,
};
/** Datasets that were invented for the recordings, and the sandbox's own of the same source. */
const STAND_INS = { 'E-PROT-9001': 'E-MTAB-990001', GSE9000001: 'GSE9900003' };

const folder = recorded('gsa', 'wire');
const cases = (existsSync(folder) ? readdirSync(folder) : ['none.json'])
  .filter((file) => file.endsWith('.json'))
  .map((file) => file.replace('.json', ''))
  .filter((name) => !Object.values(NOT_REPLAYED).some((pattern) => pattern.test(name)));

function bodyOf({ body, body_file: file }): Buffer | undefined {
  if (!file) return body === undefined ? undefined : Buffer.from(body);
  const bytes = readFileSync(recorded('gsa', 'wire', file));
  return file.endsWith('.gz') ? gunzipSync(bytes) : bytes;
}

const keys = (value) => value && Object.keys(value).sort();
const firstLine = (table: string) => table.slice(0, table.indexOf('\n'));

/** The part of a JSON reply that the sandbox must match. */
function comparedPart(path: string, body): unknown {
  if (body.detail) return [keys(body), body.title, body.status];
  if (path.includes('/status/')) return [keys(body), body.status, body.completed, body.dataset_id];
  if (path.includes('/result/')) {
    // ssGSEA's columns are the samples, which are invented when an example is sent by reference.
    const columns = (table: string) => firstLine(table).replace(/\tX\d+/g, '\tX');
    return {
      keys: keys(body).filter((key: string) => key !== 'sandbox'),
      method: body.method_name,
      tables: body.results.map((one) => [keys(one), one.name, columns(one.pathways), columns(one.fold_changes)]),
      links: body.reactome_links?.map(keys),
      mapping: keys(body.mappings[0]),
    };
  }
  if (path.endsWith('/methods')) {
    const withoutText = (entry) => ({ ...entry, description: '', display_name: '' });
    return body.map((method) => ({ ...withoutText(method), parameters: method.parameters.map(withoutText) }));
  }
  if (path.includes('/summary/EXAMPLE')) {
    const factors = body.sample_metadata.map(({ name, values }) => [name, values.toSorted()]);
    return [keys(body), body.id, body.type, factors, body.default_parameters];
  }
  if (/(types|examples|sources)$/.test(path)) return body.map(({ id, type }) => [id, type]);
  if (path.endsWith('keywords=melanoma')) return keys(body[0]);
  return Array.isArray(body) || keys(body);
}

describeRecorded('the sandbox answers as the service was recorded to', () => {
  let sandbox: GsaSandbox;
  afterEach(() => sandbox.close());

  async function settled() {
    while ([...sandbox.loads, ...sandbox.submissions].some(({ status }) => status === 'running')) await sleep(1);
  }

  test.each(cases)('%s', async (name) => {
    const size = { genes: 200, geneSets: 30 };
    sandbox = await startGsaSandbox({ size, loadMs: 0, analysisMs: 0, newer: name.startsWith('newer-') });
    const { origin } = new URL(sandbox.url);
    for (const id of name.endsWith('not-loaded') ? [] : ['MEL_RNA', 'MEL_PROT', 'SC_B_CELLS']) {
      const body = JSON.stringify([{ name: 'dataset_id', value: `EXAMPLE_${id}` }]);
      await (await fetch(`${sandbox.url}/data/load/example_datasets`, { method: 'POST', body })).text();
    }
    await settled();
    const held = /analysis-queued|while-running/.test(name);
    if (held) sandbox.hold();
    // In these two, the upload to the Pathway Browser failed.
    if (/error-missing-values|na-count/.test(name)) sandbox.editResult((result) => (result.reactome_links = []));

    const ours = new Map(name.startsWith('load-') ? Object.entries(STAND_INS) : []);
    const translate = (text: string) => [...ours].reduce((result, [from, to]) => result.replaceAll(from, to), text);
    let compared = 0;
    for (const { request, response } of JSON.parse(readFileSync(recorded('gsa', 'wire', `${name}.json`), 'utf8'))
      .exchanges) {
      const type = response.headers['content-type'];
      const text = bodyOf(response)?.toString();
      const expected = text && type.includes('json') ? JSON.parse(translate(text)) : undefined;
      if (expected?.status === 'running') continue;
      if (!held) await settled();

      const { method, headers } = request;
      const body = request.body ? translate(request.body) : bodyOf(request);
      const actual = await fetch(origin + translate(request.path), { method, headers, body });
      const answer = await actual.text();
      expect([request.path, actual.status, actual.headers.get('content-type')]).toEqual([
        request.path,
        response.status,
        type,
      ]);
      if (expected)
        expect(comparedPart(request.path, JSON.parse(answer))).toEqual(comparedPart(request.path, expected));
      else if (method === 'POST') {
        expect(answer).toMatch(/^[0-9a-f-]{36}$/);
        ours.set(text!, answer);
      }
      compared++;
    }
    expect(compared).toBeGreaterThan(0);
  });
});
