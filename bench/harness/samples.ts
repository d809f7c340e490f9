export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const mean = (values: number[]): number => sum(values) / values.length;

/** By nearest rank. */
export const percentile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? NaN;
export const median = (values: number[]): number => percentile(values, 0.5);

/** The standard error of the mean. */
export function standardError(values: number[]): number {
  const centre = mean(values);
  return Math.sqrt(sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1) / values.length);
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function repeated<T>(count: number, sample: () => Promise<T>): Promise<T[]> {
  const samples: T[] = [];
  while (samples.length < count) samples.push(await sample());
  return samples;
}

/** Takes samples in turns, and the other way round every second turn, so that drift and order favour nobody. */
export async function interleaved(count: number, ...samplers: (() => Promise<number>)[]): Promise<number[][]> {
  const series = samplers.map((sample) => ({ sample, values: new Array<number>() }));
  const warmUps = Math.ceil(count / 10);
  for (let turn = 0; turn < warmUps + count; turn += 1) {
    for (const { sample, values } of turn % 2 ? series.toReversed() : series) values.push(await sample());
  }
  return series.map(({ values }) => values.slice(warmUps));
}
