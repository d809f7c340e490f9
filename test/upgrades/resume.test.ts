import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { MELANOMA, smallSandbox, startDeployment } from '../support/deployment.js';
import { atEnd, scratchFolder } from '../support/processes.js';
import { cellsOf, expectFiles, savedTables, textsOf } from './values.js';

const FIXTURES = join('test', 'fixtures');
const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** A service that still knows one old job, which ends at the second look. A sandbox answers all else. */
async function serviceWith(analysisId: string, result: object) {
  const sandbox = await smallSandbox({ size: { genes: 60, geneSets: 6 } });
  let looks = 0;
  const answers = {
    [`/0.1/status/${analysisId}`]: () => ({ status: ++looks > 1 ? 'complete' : 'running', description: '' }),
    [`/0.1/result/${analysisId}`]: () => result,
  };
  const server = createServer((request, response) => {
    const { url = '', method, headers } = request;
    if (answers[url]) return response.setHeader('content-type', 'application/json').end(JSON.stringify(answers[url]()));
    const onward = forward(new URL(url, sandbox.url), { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  return { sandbox, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/0.1` };
}

/** The saved address is a port that anything may have by now. Nothing else in the copy changes, nor its format. */
function moveService(store: string, runId: string, service: string) {
  const path = join(store, 'runs', runId, 'start.json');
  const saved = readJson(path);
  const value = { ...saved.value, service };
  const sha256 = createHash('sha256').update(JSON.stringify(value)).digest('hex');
  writeFileSync(path, JSON.stringify({ ...saved, sha256, value }));
}

test.each(readdirSync(FIXTURES))('the run that %s left in flight ends without a second submission', async (release) => {
  const { live, views, batchId } = readJson(FIXTURES, release, 'expected.json');
  const store = scratchFolder();
  cpSync(join(FIXTURES, release, 'store'), store, { recursive: true });
  const { analysisId } = readJson(store, 'work', live, 'receipt.json').value;

  // The saved batch's row made the same request, so its tables are what this job would have given.
  const tables = savedTables(release, `${batchId}-1`);
  const { sandbox, url } = await serviceWith(analysisId, {
    release: '93',
    method_name: 'Camera',
    sandbox: true,
    results: [{ name: MELANOMA.accession, pathways: tables['pathways-1'], fold_changes: tables['fold-changes-1'] }],
    mappings: cellsOf(tables.mappings)
      .slice(1)
      .map(([identifier, mapped]) => ({ identifier, mapped_to: mapped.split(';') })),
  });
  moveService(store, live, url);

  // A sweep would take the run for abandoned if it came before the wait.
  const { client } = await startDeployment({
    env: { REACTOME_FLOW_STORE: store, REACTOME_FLOW_SWEEP_INTERVAL: '3650d' },
  });
  const result = await (await client()).run(live).wait();

  const datasets = [views[0].user.datasets[0]];
  const user = { runId: live, outcome: 'complete', analysisId, release: '93', sandbox: true, datasets };
  expect(result.forUser()).toMatchObject({ outcome: 'complete', analysisId });
  expectFiles(await textsOf(result), tables, user);
  const sent = () => sandbox.requests.filter(({ method }) => method === 'POST').map(({ endpoint }) => endpoint);
  expect(sent()).toEqual([]);

  // The control: a run with no receipt and no matrix does show there.
  await (await (await client({ REACTOME_GSA_URL: url })).start(MELANOMA)).wait();
  expect(sent()).toEqual(['load', 'submit']);
});
