import { analyseByScript } from '../baselines/polling-script.js';
import { figure, percent, seconds, type Findings, type Row } from '../report.js';
import { analyse, startDev } from '../harness/dev.js';
import type { Bench } from '../harness/bench.js';
import { mean, standardError, timed } from '../harness/samples.js';
import { MELANOMA, startService, type Service } from '../harness/service.js';
import type { RecordedMethod } from '../harness/timelines.js';

interface Contestant {
  service: Service;
  analyse(method: RecordedMethod): Promise<unknown>;
  /** From request to result in hand, in the order of starting. */
  totals: Record<RecordedMethod, number[]>;
}

interface Trial {
  totalMs: number;
  analysisMs: number;
  /** From the job's end to the request for its result. */
  lagMs: number;
  requests: number;
  mostPollsInASecond: number;
}

interface Contest {
  method: RecordedMethod;
  ours: Trial[];
  script1s: Trial[];
  script10s: Trial[];
}

const MOST_REQUESTS = { Camera: 1.5, PADOG: 0.6 };
/** Longer than a start takes, up to its submission, so that no two starts meet. */
const STAGGER_MS = 1800;

async function trialsOf({ service, totals }: Contestant, method: RecordedMethod): Promise<Trial[]> {
  const [log, all] = [await service.requests(), await service.jobs()];
  const jobs = all.filter((job) => job.method === method).slice(1);
  if (jobs.length !== totals[method].length) throw new Error(`There are more ${method} jobs than runs.`);
  return jobs.map(({ id, at, endedAt }, index) => {
    const asked = log.filter(({ path }) => path.endsWith(id));
    const polls = asked.filter(({ endpoint }) => endpoint === 'status').map((poll) => poll.at);
    return {
      totalMs: totals[method][index] ?? NaN,
      analysisMs: (endedAt ?? NaN) - at,
      lagMs: (asked.find(({ endpoint }) => endpoint === 'result')?.at ?? NaN) - (endedAt ?? NaN),
      requests: asked.length,
      mostPollsInASecond: Math.max(...polls.map((from) => polls.filter((t) => t >= from && t < from + 1000).length)),
    };
  });
}

const average = (trials: Trial[], key: keyof Trial): number => mean(trials.map((trial) => trial[key]));
const most = (trials: Trial[], key: keyof Trial): number => Math.max(...trials.map((trial) => trial[key]));
const scripts = ({ script1s, script10s }: Contest, show: (trials: Trial[]) => string): string =>
  `1 s script: ${show(script1s)}; 10 s script: ${show(script10s)}`;

function inHandRow(contest: Contest, dataset: string): Row {
  const { method, ours, script1s } = contest;
  const total = (trials: Trial[]): string => `${figure(average(trials, 'totalMs') / 1000, 2)} s`;
  const later = ours.map(({ totalMs }, index) => totalMs - (script1s[index]?.totalMs ?? NaN));
  const difference = `${figure(Math.abs(mean(later)) / 1000, 2)} ± ${seconds(standardError(later))}`;
  return {
    measure: `${method}, ${dataset}: request to result in hand, mean of ${ours.length}`,
    ours: `${total(ours)} (${difference} ${mean(later) > 0 ? 'later' : 'sooner'})`,
    baseline: scripts(contest, total),
    target: { text: 'no later than the 1 s script', met: mean(later) <= 0 },
  };
}

function pollingRows(contest: Contest): Row[] {
  const { method, ours, script1s } = contest;
  const lag = (trials: Trial[]): string => `${seconds(average(trials, 'lagMs'))}, ${seconds(most(trials, 'lagMs'))}`;
  const requests = (trials: Trial[]): string => figure(average(trials, 'requests'), 1);
  const share = average(ours, 'requests') / average(script1s, 'requests');
  return [
    {
      measure: `${method}: end of the job to the request for its result, mean and worst`,
      ours: lag(ours),
      baseline: scripts(contest, lag),
      target: { text: 'within 1 s', met: most(ours, 'lagMs') <= 1000 },
    },
    {
      measure: `${method}: most status requests in any second`,
      ours: figure(most(ours, 'mostPollsInASecond')),
      baseline: scripts(contest, (trials) => figure(most(trials, 'mostPollsInASecond'))),
      target: { text: 'at most 3', met: most(ours, 'mostPollsInASecond') <= 3 },
    },
    {
      measure: `${method}: status and result requests, mean`,
      ours: `${requests(ours)} (${percent(share)})`,
      baseline: scripts(contest, requests),
      target: {
        text: `at most ${percent(MOST_REQUESTS[method])} of the 1 s script's`,
        met: share <= MOST_REQUESTS[method],
      },
    },
  ];
}

/** Whole analyses on the recorded timelines: ours against scripts that poll every 1 s and every 10 s. */
async function compete(bench: Bench, firstLoads: boolean): Promise<Contest[]> {
  const recorded = { seed: bench.seed, scale: bench.quick ? 0.05 : 1 };
  // A sandbox for each, since one that is reading a submission answers nobody else.
  const contestant = (service: Service, run: Contestant['analyse']): Contestant => ({
    service,
    analyse: run,
    totals: { Camera: [], PADOG: [] },
  });
  async function script(intervalMs: number): Promise<Contestant> {
    const service = await startService(bench, { recorded, firstLoads });
    await analyseByScript(service.url, MELANOMA, 100);
    await analyseByScript(service.url, { ...MELANOMA, method: 'PADOG' }, 100);
    return contestant(service, (method) => analyseByScript(service.url, { ...MELANOMA, method }, intervalMs));
  }
  async function product(): Promise<Contestant> {
    const service = await startService(bench, { recorded, firstLoads });
    const dev = await startDev(bench, service, { REACTOME_FLOW_MAX_ANALYSES: '20' });
    const ours = contestant(service, (method) => analyse(dev, { ...MELANOMA, method }));
    await ours.analyse('Camera');
    await ours.analyse('PADOG');
    return ours;
  }
  const [ours, fast, slow] = await Promise.all([product(), script(1000), script(10_000)]);

  // The short Camera runs fill the time that the PADOG runs take.
  const rounds = [
    ...new Array<RecordedMethod>(bench.count(8, 2)).fill('PADOG'),
    ...new Array<RecordedMethod>(bench.count(26, 2)).fill('Camera'),
  ];
  const starts = rounds.flatMap((method, round) =>
    (round % 2 ? [ours, fast, slow] : [fast, ours, slow]).map((who) => ({ who, method })),
  );
  await Promise.all(
    starts.map(async ({ who, method }, turn) => {
      const index = who.totals[method].push(NaN) - 1;
      await bench.sleep(turn * STAGGER_MS);
      who.totals[method][index] = await timed(() => who.analyse(method));
    }),
  );

  return Promise.all(
    (['Camera', 'PADOG'] satisfies RecordedMethod[]).map(async (method) => ({
      method,
      ours: await trialsOf(ours, method),
      script1s: await trialsOf(fast, method),
      script10s: await trialsOf(slow, method),
    })),
  );
}

/** The service has the dataset already, which leaves a script nothing to lose while it loads. */
export async function waiting(bench: Bench): Promise<Findings> {
  const raw = await compete(bench, false);
  return {
    rows: raw.flatMap((contest) => [inHandRow(contest, 'dataset already loaded'), ...pollingRows(contest)]),
    notes: [
      '"Later" and "sooner" are the mean difference from the 1 s script on the same timelines, ± its standard error. The runs overlap, so the admission limit is 20.',
    ],
    raw,
  };
}

export async function firstLoad(bench: Bench): Promise<Findings> {
  const raw = await compete(bench, true);
  return { rows: raw.map((contest) => inHandRow(contest, 'dataset not yet loaded')), notes: [], raw };
}
