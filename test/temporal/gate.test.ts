import { expect, test } from '@jest/globals';
import pMap from 'p-map';
import { ANALYSIS_QUEUE, gateId } from '../../domain/temporal/contract.js';
import { serviceHash } from '../../store/archive.js';
import { MELANOMA, startDeployment } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';

// Temporal fails a continue-as-new that a signal overtook. A gate that tried in busy tasks would never get through.
test('a gate with a long history continues as new in a task that brought no signal, and keeps its queue', async () => {
  const { temporal, scene, addWorker } = await startDeployment({ workers: 0 });
  const { flow, sandbox } = await scene();
  const workflowId = gateId(serviceHash(sandbox.url));
  const gate = await temporal.workflow.start('admission', { workflowId, taskQueue: ANALYSIS_QUEUE });
  const stranger = { workflowId: 'stranger', kind: 'load', batch: false };
  await pMap(Array(520).keys(), () => gate.signal('release', stranger), { concurrency: 8 });

  sandbox.hold();
  await addWorker({ REACTOME_FLOW_MAX_ANALYSES: '1' });
  const runs = [await flow.start(MELANOMA), await flow.start(MELANOMA)];
  await eventually(async () => (await gate.describe()).runId !== gate.firstExecutionRunId);
  await eventually(async () => (await flow.list({ stage: 'waiting' })).length && sandbox.submissions.length);
  sandbox.release();
  for (const run of runs) expect((await run.wait()).outcome).toBe('complete');
  expect(sandbox.peakAnalyses()).toBe(1);

  const { events } = await temporal.workflow.getHandle(workflowId, gate.firstExecutionRunId).fetchHistory();
  const lastTasks = events.flatMap((event, at) => (event.workflowTaskStartedEventAttributes ? [at] : [])).slice(-2);
  const signalsIn = (some) => some.filter((event) => event.workflowExecutionSignaledEventAttributes).length;
  expect(lastTasks).toHaveLength(2);
  expect([signalsIn(events) > 520, signalsIn(events.slice(lastTasks[0]))]).toEqual([true, 0]);
});
