import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import { ProcessTracker, sigkill } from '../../bench/chaos/processes.js';
import { eventually } from '../support/eventually.js';

const onLinux = process.platform === 'linux' ? test : test.skip;

onLinux('a grandchild is still found once its parent is killed', async () => {
  const parent = spawn('/bin/sh', ['-c', 'sleep 120 & echo $!; wait']);
  const orphan = Number(String(await once(parent.stdout, 'data')));
  const tracker = new ProcessTracker();
  const surviving = () => tracker.survivors().map(({ pid }) => pid);
  tracker.scan();
  parent.kill('SIGKILL');
  await once(parent, 'exit');

  expect(surviving()).toContain(orphan);
  expect(surviving()).not.toContain(parent.pid);
  sigkill(orphan);
  await eventually(() => !surviving().includes(orphan));
});
