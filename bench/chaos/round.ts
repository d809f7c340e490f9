import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { connect } from '../../client/index.js';
import { gateId } from '../../domain/temporal/contract.js';
import { startGsaSandbox, type GsaSandbox } from '../../sandbox/gsa/server.js';
import { serviceHash } from '../../store/archive.js';
import { Cluster } from './cluster.js';
import { times } from './random.js';
import { libraryDoor, type Data } from './client.js';
import { tally, type Doubt, type Evidence } from './evidence.js';
import { gatewayDoor } from './gateway-client.js';
import { accessionOf, GENOME, publicDataset, writeFiles } from './inputs.js';
import { Operator } from './operator.js';
import type { Plan, PlannedRun } from './scenario.js';
import { dealStrikes } from './disruptions.js';
import { Users } from './users.js';
import { Weather } from './service-faults.js';

/** With no new job and no ending for this long, the users give up and the checker is shown what there is. */
const STALL_MS = 150_000;
const REPORT_MS = 10_000;
const USERS_PER_PLACE = 2;
const CALM_TOOL_CALLS = 6;

interface Stage {
  plan: Plan;
  folder: string;
  sandbox: GsaSandbox;
  cluster: Cluster;
  operator: Operator;
}

/** Reports progress, and aborts when there is none. Returns a function that ends the watch. */
function watchProgress(progress: () => string, stalled: AbortController): () => void {
  let [last, since] = ['', Date.now()];
  const timer = setInterval(() => {
    if (progress() !== last) [last, since] = [progress(), Date.now()];
    console.error(last);
    if (Date.now() - since > STALL_MS) stalled.abort(new Error('The round stalled.'));
  }, REPORT_MS);
  return () => clearInterval(timer);
}

type Storm = Pick<Evidence, 'strikes' | 'jobs' | 'doubts' | 'visits' | 'toolCalls' | 'retries'>;

async function storm({ plan, folder, sandbox, cluster, operator }: Stage): Promise<Storm> {
  const doubts: Doubt[] = [];
  const doubt = (cause: Doubt['cause']) => (): void =>
    void doubts.push({ cause, at: Date.now(), open: cluster.store.openAttempts() });
  const weather = new Weather(sandbox, plan, doubt('reply'));
  const [stalled, left] = [new AbortController(), new AbortController()];
  setMaxListeners(0, stalled.signal);

  async function dataFor(first: PlannedRun, runs: PlannedRun[]): Promise<Data> {
    if (first.source === 'upload') return writeFiles(join(folder, 'files'), plan.seed, first, runs);
    sandbox.addDataset(publicDataset(plan.seed, first, runs));
    return { accession: accessionOf(first) };
  }

  const flow = await connect({ env: cluster.env });
  const users = new Users({
    doorFor: (door, owner) =>
      door === 'library'
        ? libraryDoor(flow.as(owner), stalled.signal)
        : gatewayDoor(cluster.gateway, owner, stalled.signal),
    dataFor,
    hasJobOf: (run) => weather.hasJobOf(run),
    signal: stalled.signal,
  });
  const { visits, toolCalls } = users;
  const jobCount = (): number => sandbox.submissions.length;
  const endWatch = watchProgress(
    () => `${jobCount()} jobs accepted, ${visits.filter(({ model }) => model).length} runs ended`,
    stalled,
  );
  try {
    const [strikes] = await Promise.all([
      dealStrikes({ cluster, weather, jobCount, over: left.signal, onWorkerKilled: doubt('kill') }, plan.strikes),
      users.place(plan.orders, plan.places * USERS_PER_PLACE).finally(() => left.abort()),
      users.callToolsUntil(left.signal),
      operator.watch(() => visits.flatMap(({ runId, model }) => (runId && !model ? [runId] : [])), left.signal),
    ]);
    await cluster.ready();
    await operator.letWorkflowsClose();
    await Promise.all(times(CALM_TOOL_CALLS, () => users.callTool(true)));
    return { strikes, jobs: weather.jobs(), doubts, visits, toolCalls, retries: tally(users.retries) };
  } finally {
    left.abort();
    stalled.abort();
    endWatch();
    await flow.close();
  }
}

type Aftermath = Pick<Evidence, 'gate' | 'stored' | 'files' | 'swept' | 'histories' | 'glimpses'>;

async function aftermath({ sandbox, cluster, operator }: Stage): Promise<Aftermath> {
  const gate = await operator.gate(gateId(serviceHash(sandbox.url)));
  cluster.census.take();
  await Promise.all(cluster.workers.map((worker) => worker.stop()));
  // Read first, so that the sweep cannot end a run that was left hanging.
  const [stored, before] = [cluster.store.runs(), cluster.store.files()];

  // What a killed process leaves is the sweep's to remove once it is old enough. For this worker, everything is.
  const aged = { REACTOME_FLOW_ORPHAN_AGE: '1ms', REACTOME_FLOW_KEEP_UPLOADS: '1ms' };
  const sweeper = cluster.launch('sweeper', 'worker', { ...aged, REACTOME_FLOW_SWEEP_INTERVAL: '1d' });
  const [histories] = await Promise.all([operator.histories(), cluster.ready([sweeper])]);
  await operator.sweep();
  cluster.census.take();
  await sweeper.stop();
  const files = cluster.store.files();
  const kept = new Set(files);
  const swept = before.filter((file) => !kept.has(file)).length;
  return { gate, stored, files, swept, histories, glimpses: operator.glimpses };
}

/** Plays a plan against the built product, with its home in `folder`. It judges nothing. */
export async function playRound(plan: Plan, folder: string): Promise<Evidence> {
  const began = Date.now();
  const sandbox = await startGsaSandbox({ ...GENOME, loadMs: 100, analysisMs: 2500, queueLimit: Infinity });
  const settings = { REACTOME_GSA_URL: sandbox.url, REACTOME_FLOW_MAX_ANALYSES: String(plan.places) };
  const cluster = await Cluster.in(folder, settings);
  const stage = { plan, folder, sandbox, cluster, operator: new Operator(cluster.address) };

  async function tearDown(): ReturnType<Cluster['stop']> {
    await stage.operator.close();
    return cluster.stop().finally(sandbox.close);
  }

  let seen: Storm & Aftermath;
  try {
    await cluster.start();
    seen = { ...(await storm(stage)), ...(await aftermath(stage)) };
  } catch (error) {
    await tearDown();
    throw error;
  }
  const faults = tally(sandbox.requests.flatMap(({ fault }) => (fault === undefined ? [] : [String(fault)])));
  const remains = await tearDown();
  return { plan, ...seen, ...remains, faults, requests: sandbox.requests.length, durationMs: Date.now() - began };
}
