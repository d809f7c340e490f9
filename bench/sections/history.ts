import type { Environment } from '../../config/settings.js';
import { figure, type Findings } from '../report.js';
import { completed, openRun, startDev } from '../harness/dev.js';
import type { Bench } from '../harness/bench.js';
import { startService, type Service } from '../harness/service.js';

/** What half an hour takes at the default interval, which is 0.9 s while an analysis gives no sign of its end. */
const POLLS_IN_30_MINUTES = 2000;
const SCALED_INTERVAL = '25ms';

/** The history of one run, after a short wait and after a long one. */
export async function history(bench: Bench): Promise<Findings> {
  async function historyAfter(
    wait: (service: Service) => Promise<unknown>,
    settings?: Environment,
  ): Promise<{ events: number; bytes: number; polls: number }> {
    const service = await startService(bench);
    const dev = await startDev(bench, service, settings);
    await service.hold();
    const run = await openRun(bench, dev);
    await wait(service);
    await service.release();
    await completed(run);
    const handle = dev.temporal.workflow.getHandle(run.id);
    await handle.result();
    const { historyLength, historySize = NaN } = await handle.describe();
    await dev.worker.kill();
    return { events: historyLength, bytes: historySize, polls: (await service.polls()).length };
  }

  const manyPolls = (service: Service): Promise<unknown> =>
    bench.until(async () => (await service.polls()).length >= bench.count(POLLS_IN_30_MINUTES, 50), 1000);
  const [short, long] = await Promise.all([
    historyAfter(() => bench.sleep(bench.count(20_000, 2000))),
    historyAfter(manyPolls, { REACTOME_FLOW_POLL_INTERVAL: SCALED_INTERVAL }),
  ]);
  return {
    rows: Object.entries({ '20 s': short, '30 min, scaled': long }).map(([wait, { events, bytes, polls }]) => ({
      measure: `History of a run that waits ${wait} (${figure(polls)} polls)`,
      ours: `${events} events, ${figure(bytes / 1000, 1)} KB`,
      target: { text: 'under 120 events and 64 KB', met: events < 120 && bytes < 64_000 },
    })),
    notes: [
      `The 30-minute wait is scaled: the poll interval is ${SCALED_INTERVAL} in place of 1s, and the run is held for as many polls as 30 minutes take.`,
    ],
    raw: { short, long },
  };
}
