// Runs whose workflow cannot end them: it was terminated, or never began.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { MELANOMA, useDeployment } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { filesIn } from '../support/files.js';

const deployment = useDeployment({ env: { REACTOME_FLOW_MAX_ANALYSES: '1' } });

const stored = () => filesIn(deployment.storeFolder);
const contents = () => stored().map((name) => [name, readFileSync(join(deployment.storeFolder, name), 'base64')]);

test('a row that is cancelled before its turn is never submitted, and one that is then deleted leaves nothing', async () => {
  const { flow, sandbox } = await deployment.scene();
  sandbox.hold();
  const batch = await flow.startBatch(Array(4).fill({ request: MELANOMA }));
  const [cancelled, deleted] = [flow.run(`${batch.id}-3`), flow.run(`${batch.id}-4`)];
  const filesOfDeleted = () => stored().filter((name) => name.includes(deleted.id));
  expect(filesOfDeleted()).not.toEqual([]);

  await Promise.all([cancelled.cancel(), deleted.cancel()]);
  expect(await cancelled.status()).toMatchObject({ stage: 'ended', reason: 'cancelled' });
  await deleted.delete();
  sandbox.release();
  const { rows } = await batch.wait();
  expect(rows.map(({ outcome }) => outcome)).toEqual(['complete', 'complete', 'cancelled', 'deleted']);
  expect([sandbox.submissions.length, filesOfDeleted()]).toEqual([2, []]);
});

test('a terminated run is read without a write, and a worker then records the same ending', async () => {
  const { flow, sandbox } = await deployment.scene();
  sandbox.hold();
  const run = await flow.start(MELANOMA);
  await eventually(async () => (await run.status()).stage === 'analysing');
  await deployment.workers[0].kill('SIGTERM');
  await deployment.temporal.workflow.getHandle(run.id).terminate();

  const before = contents();
  const [status, view] = [await run.status(), (await run.result()).forUser()];
  expect(status).toMatchObject({ stage: 'ended', outcome: 'cancelled', reason: 'terminated' });
  expect(view.analysisId).toBe(sandbox.submissions[0].id);
  expect(await flow.list()).toContainEqual(status);
  expect((await run.wait()).reason).toBe('terminated');
  expect(contents()).toEqual(before);

  await deployment.addWorker();
  await eventually(() => !stored().includes(`open/none/${run.id}`));
  expect(stored()).toContain(`runs/${run.id}/record.json`);
  expect([await run.status(), (await run.result()).forUser()]).toEqual([status, view]);
});
