import { parseSettings } from '../../config/settings.js';
import type { Bench } from '../harness/bench.js';
import { analyse, startDev, type Dev } from '../harness/dev.js';
import { costOf } from '../harness/memory.js';
import { sum } from '../harness/samples.js';
import { MELANOMA, SMALL, startService } from '../harness/service.js';
import { figure, megabytes, percent, seconds, times, type Findings } from '../report.js';

const ANALYSIS_MS = 5000;
/** Where Temporal starts to warn. It ends a workflow at five times as many. */
const MOST_EVENTS = 10_240;

async function runBatch({ flow }: Dev, size: number): Promise<void> {
  const batch = await flow.startBatch(Array.from({ length: size }, () => ({ request: MELANOMA })));
  await batch.wait();
  const { counts } = await batch.status();
  if (counts.complete !== size) throw new Error(`Not every row completed: ${JSON.stringify(counts)}`);
}

/** How busy a batch keeps its slots at the service, with every setting at its default. */
export async function slotUsage(bench: Bench): Promise<Findings> {
  const [size, count] = [bench.count(24, 6), parseSettings({}).limits.slots - 1];
  const service = await startService(bench, { analysisMs: ANALYSIS_MS });
  const dev = await startDev(bench, service);
  await runBatch(dev, size);

  const jobs = (await service.jobs()).map(({ at, endedAt }) => ({ from: at, to: endedAt ?? NaN }));
  if (jobs.length !== size) throw new Error('The service did not get one job for each row.');
  // From when all slots were first taken until the last row got one: outside that, no row waits for a slot.
  const [from, to] = [jobs[count - 1]?.from, jobs.at(-1)?.from];
  const busyBetween = (start = NaN, end = NaN): number =>
    sum(jobs.map((job) => Math.max(0, Math.min(job.to, end) - Math.max(job.from, start)))) / (count * (end - start));
  const [busy, overall] = [busyBetween(from, to), busyBetween(jobs[0]?.from, jobs.at(-1)?.to)];

  const row = {
    measure: `A batch's ${count} slots are busy, with ${size} analyses of 5 s`,
    ours: `${percent(busy)} while rows wait (${percent(overall)} from first to last)`,
    target: { text: 'at least 85%', met: busy >= 0.85 },
  };
  return { rows: [row], notes: [], raw: { jobs, busy, overall } };
}

/** The longest history of each kind of workflow, in events. */
async function longestHistories({ temporal }: Dev): Promise<Record<string, number>> {
  const longest: Record<string, number> = {};
  for await (const { type, workflowId, runId, historyLength } of temporal.workflow.list()) {
    // The list gives a length only for a workflow that has closed.
    const events = historyLength || (await temporal.workflow.getHandle(workflowId, runId).describe()).historyLength;
    longest[type] = Math.max(longest[type] ?? 0, events);
  }
  return longest;
}

/** A hundred rows and a thousand, as fast as they will go. */
export async function longBatch(bench: Bench): Promise<Findings> {
  const [few, many] = [bench.count(100, 3), bench.count(1000, 30)];
  const dev = await startDev(bench, await startService(bench, { size: SMALL }), { REACTOME_FLOW_MAX_ANALYSES: '9' });
  await analyse(dev);
  const usual = await costOf(dev.worker.pid, () => runBatch(dev, few));
  const large = await costOf(dev.worker.pid, () => runBatch(dev, many));
  const longest = await longestHistories(dev);
  const { batch = NaN, admission = NaN, analysis = NaN } = longest;

  return {
    rows: [
      {
        measure: `A batch of ${figure(many)} rows: time, peak worker memory`,
        ours: `${seconds(large.ms)}, ${megabytes(large.peakMb)} (${times(large.ms / usual.ms)} the time)`,
        baseline: `${few} rows: ${seconds(usual.ms)}, ${megabytes(usual.peakMb)}`,
      },
      {
        measure: `Longest history in a batch of ${figure(many)} rows, in events`,
        ours: `batch ${figure(batch)}, gate ${figure(admission)}, row ${figure(analysis)}`,
        target: {
          text: `bounded: under Temporal's warning at ${figure(MOST_EVENTS)}, a row under 120`,
          met: Math.max(batch, admission) < MOST_EVENTS && analysis < 120,
        },
      },
    ],
    notes: [
      `The batches of ${few} and ${figure(many)} rows have matrices of ${SMALL.genes} genes, analyses that take no time, and 8 slots.`,
    ],
    raw: { usual, large, longest },
  };
}
