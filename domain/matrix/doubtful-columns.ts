// Columns of numbers that may describe the genes. The evidence is enough to ask, and never to set one aside.
import type { SampleColumn } from './plan.js';
import { hintsAtAnnotation } from './vocabulary.js';

/** Samples of one experiment agree better than this on a log scale. Gene length and expression agree less. */
const CORRELATION_OF_SAMPLES = 0.8;

/** Short runs of columns that stand apart from the block of samples. */
export function standingApart<T extends SampleColumn>(samples: T[], placeOf: (sample: T) => number): T[] {
  const runs: T[][] = [];
  for (const sample of samples) {
    const [run, last] = [runs.at(-1), runs.at(-1)?.at(-1)];
    if (run && last && placeOf(last) === placeOf(sample) - 1) run.push(sample);
    else runs.push([sample]);
  }
  return runs.some((run) => run.length > 3) ? runs.filter((run) => run.length < 3).flat() : [];
}

export function namedLikeAnnotation<T extends SampleColumn>(samples: T[]): T[] {
  const hinting = samples.filter(({ name }) => hintsAtAnnotation(name));
  return hinting.length < samples.length ? hinting : [];
}

function correlation(one: string[], other: string[]): number {
  const level = (cell = ''): number => Math.asinh(parseFloat(cell.replace(',', '.')));
  const pairs = one.map((cell, at) => ({ x: level(cell), y: level(other[at]) })).filter(({ x, y }) => isFinite(x + y));
  const mean = (term: (pair: { x: number; y: number }) => number): number =>
    pairs.reduce((sum, pair) => sum + term(pair), 0) / pairs.length;
  const [meanX, meanY] = [mean(({ x }) => x), mean(({ y }) => y)];
  const spread = Math.sqrt(mean(({ x }) => (x - meanX) ** 2) * mean(({ y }) => (y - meanY) ** 2));
  return mean(({ x, y }) => (x - meanX) * (y - meanY)) / spread;
}

/** Columns before or after a block of numbered samples that are like them neither in name nor in their values. */
export function unlikeTheRest<T extends SampleColumn>(
  samples: T[],
  isInSeries: (name: string) => boolean,
  cellsOf: (sample: T) => string[],
): T[] {
  const isNumbered = ({ name }: T): boolean => /\d/.test(name) || isInSeries(name);
  const block = samples.slice(samples.findIndex(isNumbered), samples.findLastIndex(isNumbered) + 1);
  if (block.length < 4 || block.length <= samples.length / 2 || !block.every(isNumbered)) return [];
  const someSamples = block.slice(0, 10).map(cellsOf);
  const isAlike = (sample: T): boolean =>
    block.some(({ name }) => name.startsWith(sample.name)) ||
    someSamples.some((cells) => correlation(cellsOf(sample), cells) > CORRELATION_OF_SAMPLES);
  return samples.filter((sample) => !isNumbered(sample) && !isAlike(sample));
}
