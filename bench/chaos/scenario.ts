import { z } from 'zod';
import { Dice, times } from './random.js';

/** What is done to one run on purpose. `none` still meets the strikes and the spoiled requests. */
const fate = z.enum([
  'none',
  'fail',
  'interrupt',
  'lose',
  'evict',
  'empty',
  'cancel-early',
  'cancel-submitted',
  'cancel-racing',
  'bad-design',
  'expire-twice',
  'expire-always',
  'load-fail',
  'load-evict',
]);
export type Fate = z.infer<typeof fate>;

const plannedRun = z.object({
  number: z.number(),
  /** The rows of a batch share one dataset, and each compares by a factor of its own. */
  dataset: z.number(),
  source: z.enum(['public', 'upload']),
  method: z.enum(['Camera', 'PADOG']),
  fate,
  cancelAfterMs: z.number(),
});
export type PlannedRun = z.infer<typeof plannedRun>;

/** What one user asks for: a run, or a batch. */
const order = z.object({
  number: z.number(),
  door: z.enum(['library', 'gateway']),
  kind: z.enum(['run', 'batch', 'cancelled-batch']),
  runs: z.array(plannedRun),
});
export type Order = z.infer<typeof order>;

export const strikeKind = z.enum(['worker', 'submitter', 'blackout', 'temporal', 'gateway', 'mcp', 'store', 'outage']);
export type StrikeKind = z.infer<typeof strikeKind>;

const strike = z.object({
  kind: strikeKind,
  /** Strikes follow the work and not the clock, so that a slow machine meets the same ones. */
  afterJobs: z.number(),
  delayMs: z.number(),
  lastsMs: z.number(),
  worker: z.number(),
});
export type Strike = z.infer<typeof strike>;

export const plan = z.object({
  seed: z.number(),
  /** The admission limit. */
  places: z.number(),
  orders: z.array(order),
  strikes: z.array(strike),
});
export type Plan = z.infer<typeof plan>;

export const runsOf = ({ orders }: Plan): PlannedRun[] => orders.flatMap(({ runs }) => runs);

const JOB_FATES: Fate[] = ['fail', 'interrupt', 'lose', 'evict', 'empty'];
const CANCELS: Fate[] = ['cancel-early', 'cancel-submitted', 'cancel-racing'];
const LOAD_FATES: Fate[] = ['expire-twice', 'expire-always', 'load-fail', 'load-evict'];
export const isCancelled = ({ fate }: PlannedRun): boolean => CANCELS.includes(fate);

const FATED_SHARE = 0.3;
const BATCHED_SHARE = 0.3;
const STRIKES_IN_500_RUNS: Record<StrikeKind, number> = {
  worker: 4,
  submitter: 2,
  blackout: 1,
  temporal: 2,
  gateway: 5,
  mcp: 6,
  store: 5,
  outage: 3,
};

/** Deals like a pack of cards, so that even a short round sees most fates. */
function dealer(dice: Dice, fates: Fate[]): () => Fate {
  let pack: Fate[] = [];
  return () => {
    if (!dice.chance(FATED_SHARE)) return 'none';
    if (pack.length === 0) pack = dice.shuffled(fates);
    return pack.pop() ?? 'none';
  };
}

function planOrders(dice: Dice, runs: number): Order[] {
  // A batch with a bad design or a failing load is refused whole, so its rows have neither.
  const deal = {
    row: dealer(dice, [...JOB_FATES, ...CANCELS]),
    upload: dealer(dice, [...JOB_FATES, ...CANCELS, 'bad-design']),
    public: dealer(dice, [...JOB_FATES, ...CANCELS, 'bad-design', ...LOAD_FATES]),
  };
  const batches = Math.max(2, Math.round(runs / 60));
  const rows = Math.floor((runs * BATCHED_SHARE) / batches);
  let next = 0;

  const orders = times(batches + runs - batches * rows, (number): Order => {
    const kind = number >= batches ? 'run' : number % 5 === 4 ? 'cancelled-batch' : 'batch';
    const source = number % 2 === 0 ? 'public' : 'upload';
    const fateOf = (): Fate =>
      kind === 'cancelled-batch' ? 'cancel-submitted' : deal[kind === 'run' ? source : 'row']();
    const planRun = (): PlannedRun => ({
      number: next++,
      dataset: number,
      source,
      method: dice.chance(0.7) ? 'Camera' : 'PADOG',
      fate: fateOf(),
      cancelAfterMs: dice.between(0, 2500),
    });
    const door = [1, 2].includes(number % 8) ? 'gateway' : 'library';
    return { number, door, kind, runs: times(kind === 'run' ? 1 : rows, planRun) };
  });
  return dice.shuffled(orders);
}

function planStrikes(dice: Dice, runs: number, jobs: number): Strike[] {
  const kinds = strikeKind.options.flatMap((kind) =>
    times(Math.max(1, Math.round((STRIKES_IN_500_RUNS[kind] * runs) / 500)), () => kind),
  );
  return kinds
    .map((kind) => ({
      kind,
      afterJobs: dice.between(1, Math.ceil(jobs * 0.9)),
      delayMs: dice.between(0, 500),
      lastsMs: dice.between(500, 3000),
      worker: dice.between(0, 1),
    }))
    .sort((a, b) => a.afterJobs - b.afterJobs);
}

export function makePlan(seed: number, runs: number): Plan {
  const dice = new Dice('plan', seed);
  const orders = planOrders(dice, runs);
  const sureJobs = orders.flatMap(({ runs }) => runs).filter(({ fate }) => ['none', ...JOB_FATES].includes(fate));
  const places = Math.min(16, Math.ceil(runs / 3));
  return { seed, places, orders, strikes: planStrikes(dice, runs, sureJobs.length) };
}
