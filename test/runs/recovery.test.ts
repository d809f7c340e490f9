import { expect, test } from '@jest/globals';
import { MELANOMA, SOON_MISSED, startDeployment } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';

test.concurrent('a worker killed during one poll and one submission, and then the server, lose nothing', async () => {
  const deployment = await startDeployment({ ownServer: true, env: SOON_MISSED });
  const [polling, submitting] = [await deployment.scene(), await deployment.scene()];
  polling.sandbox.hold();
  submitting.sandbox.fault({ endpoint: 'submit', kind: 'accept-then-hang' });
  const [polled, submitted] = [await polling.flow.start(MELANOMA), await submitting.flow.start(MELANOMA)];
  const polls = () => polling.sandbox.requests.filter(({ endpoint }) => endpoint === 'status').length;
  await eventually(() => polls() > 0 && submitting.sandbox.submissions.length > 0);
  const waiting = polled.wait();

  await deployment.workers[0].kill();
  const before = polls();
  await deployment.addWorker();
  await eventually(() => polls() > before + 1);
  await deployment.killServer();
  polling.sandbox.release();
  await deployment.restartServer();

  expect((await waiting).forUser()).toMatchObject({ outcome: 'complete', notes: [] });
  expect(polling.sandbox.submissions).toHaveLength(1);
  expect((await submitted.wait()).forUser()).toMatchObject({
    outcome: 'complete',
    notes: [expect.stringMatching(/twice/)],
  });
  expect(submitting.sandbox.submissions).toHaveLength(2);
});

test.concurrent('a result that waited past the deadline for a worker is still collected', async () => {
  const deployment = await startDeployment();
  const { flow, sandbox } = await deployment.scene();
  sandbox.hold();
  const run = await flow.start({ ...MELANOMA, deadline: '10s' });
  await eventually(async () => (await run.status()).stage === 'analysing');
  await deployment.workers[0].kill('SIGTERM');
  sandbox.release();
  await eventually(async () => {
    const { events } = await deployment.temporal.workflow.getHandle(run.id).fetchHistory();
    return events.some((event) => event.timerFiredEventAttributes?.timerId === '1');
  });
  await deployment.addWorker();
  expect((await run.wait()).outcome).toBe('complete');
});

test.concurrent('a step that is run again finds its receipt', async () => {
  const deployment = await startDeployment({ env: SOON_MISSED });
  const { flow, sandbox } = await deployment.scene();
  sandbox.hold();
  const run = await flow.start(MELANOMA);
  await eventually(async () => (await run.status()).stage === 'analysing');

  // A reset forgets that the submission ever completed, as a crash just after the receipt would.
  const { temporal } = deployment;
  const { events } = await temporal.workflow.getHandle(run.id).fetchHistory();
  const submit = events.find((event) => event.activityTaskScheduledEventAttributes?.activityType.name === 'submit');
  await temporal.workflowService.resetWorkflowExecution({
    namespace: temporal.options.namespace,
    workflowExecution: { workflowId: run.id },
    workflowTaskFinishEventId: submit.activityTaskScheduledEventAttributes.workflowTaskCompletedEventId,
    requestId: 'reset',
  });
  sandbox.release();

  expect((await run.wait()).outcome).toBe('complete');
  expect(sandbox.submissions).toHaveLength(1);
});
