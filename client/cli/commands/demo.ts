import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { parseSettings } from '../../../config/settings.js';
import { follow } from '../follow.js';
import type { Handler } from '../invocation.js';
import { say } from '../output.js';
import { startSandboxes } from '../sandboxes.js';
import { withSession } from '../session.js';

const REQUEST = { accession: 'EXAMPLE_MEL_RNA', factor: 'condition', reference: 'MOCK', test: 'MCM' };

/** In a home of its own, with none of the person's settings, so that it can touch no real run, store or webhook. */
export const demo: Handler = async (invocation) => {
  const folder = join(parseSettings({ REACTOME_FLOW_HOME: invocation.env.REACTOME_FLOW_HOME }).home, 'demo');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const home = await mkdtemp(join(folder, 'home-'));
  const neutral = Object.entries(invocation.env).filter(
    ([name]) => name === 'TEMPORAL_CLI' || !/^(REACTOME|TEMPORAL)_/.test(name),
  );
  const sandboxes = await startSandboxes(
    { ...Object.fromEntries(neutral), REACTOME_FLOW_HOME: home, REACTOME_FLOW_POLL_INTERVAL: '300ms' },
    { loadMs: 100, analysisMs: 1000 },
  );
  const flags = { out: join(folder, 'results'), top: 10, ...invocation.flags };
  say(
    'Running offline, on the sandbox: reactome-flow run EXAMPLE_MEL_RNA --factor condition --reference MOCK --test MCM',
  );
  try {
    return await withSession('worker', async ({ flow }) => {
      const [output, lookup] = await Promise.all([
        flow.start(REQUEST).then((run) => follow(run, { ...invocation, flags })),
        flow.callTool('reactome_database_info'),
      ]);
      say(`A live lookup (reactome_database_info) ran beside it: ${lookup.outcome}`);
      return output;
    })({ ...invocation, env: sandboxes.env });
  } finally {
    await sandboxes.close();
    await rm(home, { recursive: true, force: true });
  }
};
