import { setTimeout as sleep } from 'node:timers/promises';
import { descendantsOf, sigkill } from './processes.js';
import type { Cluster } from './cluster.js';
import type { Evidence } from './evidence.js';
import type { Strike, StrikeKind } from './scenario.js';
import type { Service } from './service.js';
import { until } from './until.js';
import type { Weather } from './service-faults.js';

export interface Battlefield {
  cluster: Cluster;
  weather: Weather;
  jobCount: () => number;
  /** Aborted when the users have left. */
  over: AbortSignal;
  onWorkerKilled: () => void;
}

/** Carries out a strike to the end of its outage, and returns what it killed. */
type Blow = (field: Battlefield, strike: Strike) => Promise<string[]>;

async function killWorkers({ onWorkerKilled }: Battlefield, workers: Service[], downMs: number): Promise<string[]> {
  const killed = await Promise.all(workers.map((worker) => worker.kill(downMs)));
  onWorkerKilled();
  return killed.filter(Boolean).map(() => 'worker');
}

const killTemporal: Blow = async ({ cluster }, { lastsMs }) =>
  (await cluster.killTemporal(lastsMs)) ? ['temporal'] : [];

const killWorker: Blow = (field, { worker, lastsMs }) =>
  killWorkers(field, field.cluster.workers.slice(worker, worker + 1), lastsMs);

/** Deals the blow when a submission has reached the service and its receipt has not left. */
const atSubmission =
  (blow: Blow): Blow =>
  async (field, strike) => {
    let dealt: Promise<string[]> | undefined;
    field.weather.ambush(() => {
      field.cluster.census.take();
      dealt = blow(field, strike);
    });
    await until(() => dealt !== undefined || field.over.aborted);
    return dealt ?? [];
  };

/** The worker stores its receipt and dies before it can tell Temporal, so only the store knows of the job. */
const blackout: Blow = async (field, strike) => {
  const restarted = killTemporal(field, { ...strike, lastsMs: strike.lastsMs + 1000 });
  await sleep(1000);
  const workers = await killWorkers(field, field.cluster.workers, strike.lastsMs);
  return [...workers, ...(await restarted)];
};

const killMcpChild: Blow = async ({ cluster, over }) => {
  const killOne = (): boolean =>
    cluster.workers
      .flatMap(({ pid }) => (pid === undefined ? [] : descendantsOf(pid)))
      .some(({ pid, command }) => command.includes('sandbox/mcp/main.js') && sigkill(pid));
  let killed = false;
  await until(() => (killed = killOne()) || over.aborted);
  return killed ? ['mcp'] : [];
};

async function forAWhile(end: () => void, { lastsMs }: Strike): Promise<string[]> {
  await sleep(lastsMs);
  end();
  return [];
}

const BLOWS: Record<StrikeKind, Blow> = {
  worker: killWorker,
  submitter: atSubmission(killWorker),
  blackout: atSubmission(blackout),
  temporal: async (field, strike) => ((await field.cluster.temporalUp()) ? killTemporal(field, strike) : []),
  gateway: async ({ cluster }, { lastsMs }) => ((await cluster.gateway.kill(lastsMs)) ? ['gateway'] : []),
  mcp: killMcpChild,
  store: ({ cluster }, strike) => forAWhile(cluster.store.refuseWrites(), strike),
  outage: ({ weather }, strike) => forAWhile(weather.beginOutage(), strike),
};

/** Deals each strike when its turn comes. They overlap freely. */
export async function dealStrikes(field: Battlefield, strikes: Strike[]): Promise<Evidence['strikes']> {
  async function deal(strike: Strike): Promise<Evidence['strikes']> {
    await until(() => field.jobCount() >= strike.afterJobs || field.over.aborted);
    await sleep(strike.delayMs);
    if (field.over.aborted) return [];
    field.cluster.census.take();
    return [{ kind: strike.kind, at: Date.now(), killed: await BLOWS[strike.kind](field, strike) }];
  }
  return (await Promise.all(strikes.map(deal))).flat();
}
