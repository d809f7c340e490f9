import pMap from 'p-map';
import type { Run } from '../../client/index.js';
import { figure, megabytes, millis, seconds, times, type Findings, type Row } from '../report.js';
import { lookUp, openRun, startDev } from '../rig/dev.js';
import type { Lab } from '../rig/lab.js';
import { costOf, residentMb } from '../rig/memory.js';
import { interleaved, percentile, timed } from '../rig/samples.js';
import { SMALL, startService } from '../rig/service.js';

/** Spreads the samples over more than one round of every run's heartbeats. */
const PAUSE_MS = 20;

/** Memory and the short calls while a thousand runs are being polled. */
export async function crowd(lab: Lab): Promise<Findings> {
  const [size, samples] = [lab.count(1000, 20), lab.count(100, 5)];
  const service = await startService(lab, { size: SMALL });
  const dev = await startDev(lab, service, { REACTOME_FLOW_MAX_ANALYSES: String(size) });
  await service.hold();
  const runs: Run[] = [await openRun(lab, dev)];

  async function sampleCalls(): Promise<{ tool: number[]; status: number[] }> {
    let turn = 0;
    const paced = (call: () => Promise<unknown>) => () => lab.sleep(PAUSE_MS).then(() => timed(call));
    const [tool = [], status = []] = await interleaved(
      samples,
      paced(() => lookUp(dev)),
      paced(async () => {
        const { stage } = (await runs[(turn += 37) % runs.length]?.status()) ?? {};
        if (stage !== 'analysing') throw new Error(`A run that should be open is ${stage}.`);
      }),
    );
    return { tool, status };
  }

  const idle = await sampleCalls();
  const opening = await costOf(dev.worker.pid, async () => {
    const open = async (): Promise<unknown> => runs.push(await openRun(lab, dev, 500));
    await pMap(Array.from({ length: size - 1 }), open, { concurrency: 24 });
  });
  await lab.sleep(lab.count(5000, 500));
  const from = Date.now();
  let crowded = idle;
  const holding = await costOf(dev.worker.pid, async () => (crowded = await sampleCalls()));
  const pollsPerSecond = (await service.polls()).filter(({ at }) => at >= from).length / (holding.ms / 1000);
  if ((await service.jobs()).length !== size) throw new Error('The service does not hold one job for each run.');

  const slowdown = (measure: string, key: 'tool' | 'status'): Row => {
    const [ms, idleMs] = [percentile(crowded[key], 0.95), percentile(idle[key], 0.95)];
    return {
      measure: `${measure} with ${figure(size)} runs open, p95`,
      ours: `${millis(ms)} (${times(ms / idleMs)})`,
      baseline: `idle: ${millis(idleMs)}`,
      target: { text: 'at most 2× idle', met: ms <= 2 * idleMs },
    };
  };
  const [peakMb, serverMb] = [Math.max(opening.peakMb, holding.peakMb), residentMb(dev.serverPid())];
  return {
    rows: [
      slowdown('Tool call', 'tool'),
      slowdown('Status', 'status'),
      {
        measure: `Worker memory with ${figure(size)} runs open, peak`,
        ours: megabytes(peakMb),
        baseline: `idle: ${megabytes(opening.beforeMb)}`,
        target: { text: 'under 1 GB', met: peakMb < 1000 },
      },
    ],
    notes: [
      `The ${figure(size)} open runs have matrices of ${SMALL.genes} genes and took ${seconds(opening.ms)} to open. Together they asked the service ${figure(pollsPerSecond)} times a second, and Temporal's server held ${megabytes(serverMb)}.`,
    ],
    raw: { idle, crowded, opening, holding, pollsPerSecond, serverMb },
  };
}
