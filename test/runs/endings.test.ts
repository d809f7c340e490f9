import { describe, expect, test } from '@jest/globals';
import { MELANOMA, useDeployment } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';

const deployment = useDeployment({ env: { REACTOME_FLOW_QUEUE_PATIENCE: '2s' } });

async function inTemporal(runId: string) {
  const handle = deployment.temporal.workflow.getHandle(runId);
  const type = await handle.result().then(
    () => undefined,
    (error) => error.cause.type,
  );
  return { status: (await handle.describe()).status.name, type };
}

const polls = (sandbox) => sandbox.requests.filter(({ endpoint }) => endpoint === 'status').length;

describe('complete', () => {
  test('the reference is group1, and Up means higher in the test group', async () => {
    const { flow, sandbox } = await deployment.scene();
    const direction = async (request) =>
      (await (await flow.start(request)).wait()).forModel().datasets[0].top.find(({ id }) => id === 'R-HSA-99000003')
        .direction;

    expect(await direction(MELANOMA)).toBe('Up');
    expect(await direction({ ...MELANOMA, reference: 'MCM', test: 'MOCK' })).toBe('Down');
    expect(sandbox.submissions.map(({ datasets }) => datasets[0].design.comparison)).toEqual([
      { group1: 'MOCK', group2: 'MCM' },
      { group1: 'MCM', group2: 'MOCK' },
    ]);
  });

  test('plain JSON from any SDK starts a run, and its id cannot be taken by a second', async () => {
    const { flow, sandbox, env } = await deployment.scene();
    await Promise.all(deployment.workers.map((worker) => worker.kill('SIGTERM')));
    await deployment.addWorker({ REACTOME_GSA_URL: env.REACTOME_GSA_URL });
    const start = (request) =>
      deployment.temporal.workflow.start('analysis', {
        workflowId: 'from-the-ui',
        taskQueue: 'reactome-flow',
        args: [request],
      });

    const handle = await start(MELANOMA);
    expect(await handle.result()).toEqual({ runId: 'from-the-ui', outcome: 'complete' });
    expect(await handle.query('status')).toEqual({ stage: 'ended', outcome: 'complete' });

    await start({ ...MELANOMA, reference: 'MCM', test: 'MOCK' });
    expect(await inTemporal('from-the-ui')).toEqual({ status: 'FAILED', type: 'invalid_request' });
    expect((await flow.run('from-the-ui').result()).forUser().datasets[0].comparison.reference).toBe('MOCK');
    expect(sandbox.submissions).toHaveLength(1);
  });

  test('an odd mapping or link does not cost the table', async () => {
    const { flow, sandbox } = await deployment.scene();
    sandbox.editResult((result) => ({
      ...result,
      mappings: [{ identifier: 'A', mapped_to: null }],
      reactome_links: 'none',
    }));
    expect((await (await flow.start(MELANOMA)).wait()).forUser()).toMatchObject({ outcome: 'complete', links: [] });
  });

  test('a missing link is said, and not fatal', async () => {
    const { flow } = await deployment.scene();
    const result = await (
      await flow.start({ ...MELANOMA, parameters: { create_reactome_visualization: false } })
    ).wait();
    expect(result.forUser()).toMatchObject({
      outcome: 'complete',
      links: [],
      notes: [expect.stringMatching(/no Pathway Browser link/)],
    });
  });
});

test.each([
  ['an empty table', (result) => void (result.results[0].pathways = '')],
  ['a header alone', (result) => void (result.results[0].pathways = 'Pathway\tName\tFDR\n')],
  ['no results', (result) => void delete result.results],
])('%s is no_result, and never an exact zero', async (_, edit) => {
  const { flow, sandbox } = await deployment.scene();
  sandbox.editResult(edit);
  const result = await (await flow.start(MELANOMA)).wait();
  expect(result).toMatchObject({ outcome: 'no_result', reason: 'empty_result', retryable: false });
  expect(result.forModel().datasets).toMatchObject([
    { pathwayCount: null, significantCount: null, countsAreExact: false },
  ]);
  expect(await inTemporal(result.runId)).toEqual({ status: 'FAILED', type: 'empty_result' });
});

test.each([
  ['unknown_dataset', { accession: 'EXAMPLE_NOPE' }, /no such dataset/],
  ['invalid_design', { ...MELANOMA, test: 'mcm' }, /condition: "MOCK" \(8\), "MCM" \(8\)/],
  ['invalid_design', { accession: 'GSE9900003', source: 'grein' }, /disease state: "normal"/],
  ['invalid_method', { ...MELANOMA, method: 'GSEA' }, /Available: .*Camera/],
  ['invalid_parameter', { ...MELANOMA, parameters: { use_interactor: true } }, /Available: use_interactors/],
])('rejected as %s, with nothing submitted', async (reason, request, message) => {
  const { flow, sandbox } = await deployment.scene();
  const result = await (await flow.start(request)).wait();
  expect(result).toMatchObject({ outcome: 'rejected', reason, retryable: false });
  expect(result.forModel().message).toMatch(message);
  expect(sandbox.submissions).toEqual([]);
  expect(await inTemporal(result.runId)).toEqual({ status: 'FAILED', type: reason });
});

test('a malformed request in plain JSON fails its workflow instead of stalling it', async () => {
  await deployment.temporal.workflow.start('analysis', {
    workflowId: 'malformed',
    taskQueue: 'reactome-flow',
    args: [{ accession: '../status' }],
  });
  expect(await inTemporal('malformed')).toEqual({ status: 'FAILED', type: 'invalid_request' });
});

describe('failed', () => {
  test.each([
    ['(320, CONNECTION_FORCED - broker forced connection closure)', 'service_interrupted', true],
    ['Camera analysis failed: Error: Analysis timed out.', 'service_timeout', true],
    ['Failed to retrieve mappings: Invalid identifiers submitted', 'mapping_failed', true],
    ['Camera analysis failed: ', 'analysis_failed', false],
    ["Failed to convert dataset 'timed out'", 'analysis_failed', false],
  ])('"%s" ends the run at once as %s', async (description, reason, retryable) => {
    const { flow, sandbox } = await deployment.scene();
    sandbox.jobFault({ kind: 'fail', description });
    const result = await (await flow.start(MELANOMA)).wait();
    expect(result).toMatchObject({ outcome: 'failed', reason, retryable });
    expect(result.forUser().serviceMessage).toBe(description);
    expect(sandbox.submissions).toHaveLength(1);
    expect(sandbox.requests.at(-1).endpoint).toBe('status');
    expect(await inTemporal(result.runId)).toEqual({ status: 'FAILED', type: reason });
  });

  test.each(['lose', 'evict'])('a job that the service loses (%s) is worth a rerun', async (kind) => {
    const { flow, sandbox } = await deployment.scene();
    sandbox.jobFault({ kind });
    expect(await (await flow.start(MELANOMA)).wait()).toMatchObject({
      outcome: 'failed',
      reason: 'job_lost',
      retryable: true,
    });
  });
});

test('an unknown status word is not success: the run times out', async () => {
  const { flow, sandbox } = await deployment.scene();
  sandbox.jobFault({ kind: 'unknown-status', status: 'finished' });
  const result = await (await flow.start({ ...MELANOMA, deadline: '6s' })).wait();
  expect(result).toMatchObject({ outcome: 'timed_out', reason: 'deadline', retryable: true });
  expect(polls(sandbox)).toBeGreaterThan(1);
  expect(sandbox.requests.filter(({ endpoint }) => endpoint === 'result')).toEqual([]);
  expect(await inTemporal(result.runId)).toEqual({ status: 'FAILED', type: 'deadline' });
});

test('a service that stays down ends in the deadline, and the user hears of the outage', async () => {
  const { flow, sandbox } = await deployment.scene();
  sandbox.fault({ endpoint: 'any', kind: 503, times: Infinity });
  const result = await (await flow.start({ ...MELANOMA, deadline: '6s' })).wait();
  expect(result.forUser()).toMatchObject({
    outcome: 'timed_out',
    message: expect.stringMatching(/outage.*answered 503/),
  });
});

test('cancelled while it polls, and the history does not grow with the polls', async () => {
  const { flow, sandbox } = await deployment.scene();
  sandbox.hold();
  const run = await flow.start(MELANOMA);
  const events = async () => (await deployment.temporal.workflow.getHandle(run.id).describe()).historyLength;
  await eventually(async () => (await run.status()).progress?.completed && polls(sandbox) > 1);
  const [before, polled] = [await events(), polls(sandbox)];
  await eventually(() => polls(sandbox) > polled + 20);
  expect(await events()).toBe(before);

  await run.cancel();
  expect(await run.wait()).toMatchObject({ outcome: 'cancelled', reason: 'cancelled', retryable: false });
  expect((await inTemporal(run.id)).status).toBe('CANCELLED');
});

test('terminated by an operator', async () => {
  const { flow, sandbox } = await deployment.scene();
  sandbox.hold();
  const run = await flow.start(MELANOMA);
  await eventually(() => polls(sandbox));
  await deployment.temporal.workflow.getHandle(run.id).terminate();
  expect(await run.wait()).toMatchObject({ outcome: 'cancelled', reason: 'terminated' });
});
