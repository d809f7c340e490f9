import { randomFrom } from '../../sandbox/gsa/random.js';
import type { Stage } from '../../sandbox/gsa/timeline.js';

const stage = (atMs: number, completed: number, description: string): Stage => ({ atMs, completed, description });

/** When PADOG had done 10, 100, 200 ... 1,000 permutations. It reports every tenth. */
const PERMUTATIONS_MS = [10_800, 25_850, 43_910, 57_930, 72_010, 83_060, 98_090, 112_160, 128_170, 141_220, 158_280];

const permutations = PERMUTATIONS_MS.flatMap((endMs, hundreds) => {
  const startMs = PERMUTATIONS_MS[hundreds - 1] ?? endMs;
  const [from, to] = hundreds === 0 ? [0, 10] : [Math.max(10, (hundreds - 1) * 100), hundreds * 100];
  const steps = (to - from) / 10;
  return Array.from({ length: steps }, (_, step) =>
    stage(startMs + ((endMs - startMs) * (step + 1)) / steps, 0.6, `Permutation ${from + (step + 1) * 10} / 1000`),
  );
});

/** ReactomeGSA's own code on EXAMPLE_MEL_RNA, from the receipt. */
const RECORDED = {
  Camera: [
    stage(0, 0, 'Queued'),
    stage(60, 0.05, 'Converting'),
    stage(1370, 0.1, 'Mapping'),
    stage(1880, 0.2, 'Starting'),
    stage(4830, 0.6, 'Analysing'),
    stage(7900, 0.7, 'Analysing'),
    stage(9920, 0.8, 'Analysing'),
    stage(16_040, 0.9, 'Linking'),
    stage(16_770, 1, 'Done'),
  ],
  PADOG: [
    stage(0, 0, 'Queued'),
    stage(60, 0.05, 'Converting'),
    stage(1310, 0.1, 'Mapping'),
    stage(1700, 0.2, 'Starting'),
    stage(3720, 0.6, 'Analysing'),
    ...permutations,
    stage(161_280, 0.7, 'Analysing'),
    stage(163_270, 0.8, 'Analysing'),
    stage(169_510, 0.9, 'Linking'),
    stage(170_210, 1, 'Done'),
  ],
};
export type RecordedMethod = keyof typeof RECORDED;

/** The recorded run at a pace within 10% of its own, with each stage up to 30% longer or shorter besides. */
export function jittered(method: RecordedMethod, seed: string, scale: number): Stage[] {
  const random = randomFrom(`${seed} ${method}`);
  const within = (share: number): number => 1 + share * (2 * random() - 1);
  const pace = scale * within(0.1);
  let [recordedMs, atMs] = [0, 0];
  return RECORDED[method].map((next) => {
    atMs += (next.atMs - recordedMs) * pace * within(0.3);
    recordedMs = next.atMs;
    return { ...next, atMs };
  });
}

/** The recorded first load of EXAMPLE_MEL_RNA was still running at the first of these moments, and done at the second. */
const [LOAD_RUNNING_MS, LOAD_DONE_MS] = [31, 1034];

export function firstLoads(seed: string): () => number {
  const random = randomFrom(`${seed} loads`);
  return () => LOAD_RUNNING_MS + random() * (LOAD_DONE_MS - LOAD_RUNNING_MS);
}
