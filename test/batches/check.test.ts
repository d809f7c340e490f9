import { expect, test } from '@jest/globals';
import { MELANOMA, useDeployment } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { filesIn, ownData } from '../support/files.js';
import { allSeenInTemporal } from '../support/history.js';

// Two slots leave an owner one, and the sweep takes whatever looks idle.
const deployment = useDeployment({
  env: { REACTOME_FLOW_MAX_ANALYSES: '2', REACTOME_FLOW_SWEEP_INTERVAL: '2s', REACTOME_FLOW_ORPHAN_AGE: '3s' },
});

const rowsOf = (...requests: object[]) => requests.map((request) => ({ request }));
const loaded = (sandbox) => sandbox.loads.map(({ parameters }) => parameters.dataset_id);

async function statusesOf(query: string) {
  const found = [];
  for await (const { status } of deployment.temporal.workflow.list({ query })) found.push(status.name);
  return found.sort();
}

test("a worker checks the rows, and neither they nor their problems enter Temporal's history", async () => {
  const { flow } = await deployment.scene();
  const own = ownData('MARK');
  const { problems } = await flow
    .checkBatch(rowsOf(MELANOMA, { ...own, test: 'MARKabsent' }, { accession: 'EXAMPLE_NOPE' }, own))
    .catch((error) => error);
  expect(problems).toEqual([
    { row: 2, message: expect.stringContaining('"MARKabsent"') },
    { row: 3, message: expect.stringContaining('no such dataset') },
  ]);
  await eventually(async () => (await statusesOf("WorkflowType = 'checkBatch'")).includes('COMPLETED'));
  const history = await allSeenInTemporal(deployment.temporal);
  expect(history).toContain('checkRows');
  expect(history).not.toContain('MARK');
});

test('a check waits out an outage, says so, and keeps its rows from the sweep', async () => {
  const { flow, sandbox } = await deployment.scene();
  const endOutage = sandbox.fault({ endpoint: 'any', kind: 503, times: Infinity });
  const news = [];
  const checking = flow.checkBatch(rowsOf(MELANOMA), { onNews: (text) => news.push(text) });
  await eventually(() => news.some((text) => /answered 503.*Waiting/.test(text)));
  const sweeps = async () => (await statusesOf("WorkflowType = 'sweep' AND ExecutionStatus = 'Completed'")).length;
  const before = await sweeps();
  await eventually(async () => (await sweeps()) > before + 2);
  expect(filesIn(deployment.storeFolder).filter((name) => name.endsWith('requests.json'))).toHaveLength(1);
  endOutage();
  await expect(checking).resolves.toBeUndefined();
});

test("an owner's descriptions take turns, and only the first goes on once its caller has left", async () => {
  const { flow, sandbox } = await deployment.scene();
  const describe = (owner: string, accession: string, signal?: AbortSignal) =>
    flow.as(owner).describeDataset({ accession }, { signal });
  const owned = () => statusesOf("WorkflowType = 'dataset' AND FlowOwner IS NOT NULL");
  sandbox.hold('loads');
  const leaving = new AbortController();
  const left = [describe('greedy', 'EXAMPLE_MEL_RNA', leaving.signal).catch(({ name }) => name)];
  await eventually(() => sandbox.loads.length === 1);
  left.push(describe('greedy', 'EXAMPLE_MEL_PROT', leaving.signal).catch(({ name }) => name));
  await eventually(async () => (await owned()).length === 2);
  const other = describe('other', 'EXAMPLE_SC_B_CELLS');
  await eventually(() => sandbox.loads.length === 2);
  expect(loaded(sandbox)).toEqual(['EXAMPLE_MEL_RNA', 'EXAMPLE_SC_B_CELLS']);

  leaving.abort();
  expect(await Promise.all(left)).toEqual(['AbortError', 'AbortError']);
  await eventually(async () => (await owned()).join() === 'CANCELLED,RUNNING,RUNNING');
  sandbox.release('loads');
  await Promise.all([other, describe('greedy', 'EXAMPLE_MEL_RNA'), describe('greedy', 'EXAMPLE_MEL_PROT')]);
  expect(loaded(sandbox).slice(2)).toEqual(['EXAMPLE_MEL_PROT']);
});

test('a problem names its option as the front end spells it', async () => {
  const { flow, cli } = await deployment.scene();
  const request = { ...MELANOMA, method: 'PADOG', parameters: { sample_groups: 'patient' } };
  await expect(flow.checkBatch(rowsOf(request))).rejects.toThrow('Use `pairBy`,');
  const result = await (await flow.start(request)).wait();
  expect(result.forUser().message).toContain('Use `pairBy`,');
  expect((await cli('result', result.runId)).json.user.message).toContain('Use --pair-by,');
});

test('every dataset is tried once, however many there are', async () => {
  const { flow, sandbox } = await deployment.scene({ loadMs: 0 });
  const unknown = Array.from({ length: 50 }, (_, at) => ({ accession: `E-MTAB-${at + 1}` }));
  const { problems } = await flow.checkBatch(rowsOf(...unknown, MELANOMA, unknown[0])).catch((error) => error);
  expect(problems.map(({ row }) => row)).toEqual([...unknown.map((_, at) => at + 1), 52]);
  expect(loaded(sandbox)).toEqual([...unknown, MELANOMA].map(({ accession }) => accession));
});
