import { InvalidInputError } from '../../../domain/errors.js';
import { counted } from '../../../domain/text/format.js';
import type { Batch, ReactomeFlow } from '../../index.js';
import { checkNoOverwrite } from '../../results/folder.js';
import { filesNamedIn } from '../../runs/request-text.js';
import { followOrDetach } from '../follow.js';
import { say } from '../output.js';
import { withSession } from '../session.js';

export const batch = withSession('worker', async (session) => {
  const { flow, flags, fields, signal } = session;
  const [file = '', accession = flags.accession] = session.args;
  const rows = await flow.readBatchFile(file, { ...fields, ...(accession !== undefined && { accession }) });
  if (flags.out !== undefined)
    checkNoOverwrite(flags.out, [file, ...rows.flatMap(({ request }) => filesNamedIn(request))]);
  await session.expectWorker();
  const options = { signal, onNews: say };
  if (!flags.dryRun) return followOrDetach(await flow.startBatch(rows, options), session);
  await flow.checkBatch(rows, options);
  return {
    json: { dryRun: true, rows },
    text: `Checked ${counted(rows.length, 'row')} and found nothing wrong. Nothing was started.`,
  };
});

async function liveBatch(flow: ReactomeFlow, batchId: string): Promise<Batch> {
  const handle = flow.batch(batchId);
  if ((await handle.status()).stage !== 'ended') return handle;
  throw new InvalidInputError(`${batchId} has ended. \`reactome-flow rerun ${batchId}\` runs its rows again.`);
}

export const pause = withSession('server', async ({ flow, args: [batchId = ''] }) => {
  await (await liveBatch(flow, batchId)).pause();
  return { json: { batchId, paused: true }, text: `${batchId} starts no more rows. Those that have started go on.` };
});

export const resume = withSession('server', async (session) => {
  const [batchId = ''] = session.args;
  await (await liveBatch(session.flow, batchId)).resume();
  session.warnIfNoWorker(batchId);
  return { json: { batchId, paused: false }, text: `${batchId} goes on.` };
});
