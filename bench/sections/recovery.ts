import { liveHost } from '../../config/home.js';
import { seconds, type Findings } from '../report.js';
import { completed, openRun, startDev } from '../harness/dev.js';
import type { Bench } from '../harness/bench.js';
import { repeated } from '../harness/samples.js';
import { startService } from '../harness/service.js';

/** Kills the server, and then the worker, under runs that are being polled. */
export async function recovery(bench: Bench): Promise<Findings> {
  const service = await startService(bench);
  const dev = await startDev(bench, service);
  await service.hold();
  const runs = await repeated(bench.count(3, 1), () => openRun(bench, dev));
  const jobs = await service.jobs();

  async function outage(killed: string, killAndRevive: () => Promise<unknown>): Promise<Outage> {
    await bench.sleep(2000);
    const killedAt = Date.now();
    await killAndRevive();
    const backAt = Date.now();
    const resumedMs = await bench.until(async () => {
      const polls = (await service.polls()).filter(({ at }) => at >= backAt);
      const firsts = jobs.flatMap(({ id }) => polls.find(({ path }) => path.endsWith(id)) ?? []);
      return firsts.length === jobs.length && firsts.map(({ at }) => at - backAt);
    }, 250);
    return { killed, downMs: backAt - killedAt, resumedMs };
  }

  const raw = [
    await outage('server', () => {
      const pid = dev.serverPid();
      if (!(pid > 0)) throw new Error('The home names no server.');
      process.kill(pid, 'SIGKILL');
      return bench.until(() => (liveHost(dev.home)?.serverPid ?? pid) !== pid, 20);
    }),
    await outage('worker', () => dev.worker.kill().then(() => dev.restart())),
  ];
  await service.release();
  await Promise.all(runs.map(completed));
  if ((await service.jobs()).length !== runs.length) throw new Error('A run was submitted twice.');

  return {
    rows: raw.map(({ killed, downMs, resumedMs }) => ({
      measure: `Polling resumes after a killed ${killed} is back, worst of ${resumedMs.length} runs`,
      ours: `${seconds(Math.max(...resumedMs))} (down for ${seconds(downMs)})`,
      baseline: killed === 'worker' ? 'a killed script loses its run' : undefined,
      target: { text: 'within 20 s', met: Math.max(...resumedMs) <= 20_000 },
    })),
    notes: ['The killed worker is `dev` itself, which takes its server with it.'],
    raw,
  };
}

interface Outage {
  killed: string;
  downMs: number;
  resumedMs: number[];
}
