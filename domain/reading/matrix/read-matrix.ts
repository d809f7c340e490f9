import { alignmentPath, isAlignmentFile } from '../../datasets/sample-names.js';
import type { DataType, SampleTable } from '../../datasets/samples.js';
import { counted } from '../../results/phrases.js';
import type { ReadLimits } from '../inspection.js';
import { listed, overLimit, quoted, refusal, type ReadingProblem } from '../problem.js';
import { allDistinct, range, repeated, type Grid } from '../rows.js';
import { collect, type Collected } from './collect.js';
import { findHeader } from './header.js';
import { layouts } from './layouts/index.js';
import { plain } from './layouts/plain.js';
import { checkOrientation, transpose } from './orientation.js';
import type { Hints, Plan } from './plan.js';

/** A matrix as its file has it: nothing is merged or transformed yet. */
export interface Matrix extends Collected, SampleTable {
  kind: string;
  /** The samples as the header spells them, BAM folders and all. */
  headerNames: string[];
  /** The type that the format implies. */
  type?: DataType;
  open?: ReadingProblem;
}

async function planReading(grid: Grid, hints: Hints, limits: ReadLimits): Promise<{ plan: Plan; rest: Grid['rest'] }> {
  for (const layout of layouts) {
    const plan = layout(grid, hints);
    if (plan) return { plan, rest: grid.rest };
  }
  const table = findHeader(grid.head, hints);
  if (hints.orientation === 'samples-in-rows') return transpose(table, grid, hints, limits);
  checkOrientation(table, grid, hints, limits);
  return { plan: plain(table, hints), rest: grid.rest };
}

/** BAM paths become the file's name or, where those are all alike, the nearest folder that tells them apart. */
function shortened(names: string[]): string[] {
  const paths = names.map((name) => (isAlignmentFile(name) ? alignmentPath(name) : [name]));
  const candidates = range(4).map((up) => paths.map((path) => path.at(-1 - up) ?? ''));
  return candidates.find((parts) => allDistinct(parts) && !parts.includes('')) ?? names;
}

function checkSamples(names: string[], { maxSamples }: ReadLimits): void {
  if (names.length > maxSamples) {
    throw overLimit(
      `The matrix has ${counted(names.length, 'sample')}; the limit is ${maxSamples} (REACTOME_FLOW_MAX_SAMPLES).`,
    );
  }
  if (names.length === 0) throw refusal('No column holds the values of a sample.');
  if (names.length === 1) {
    throw refusal(`The file holds a single sample, ${listed(names)}; a matrix needs a column for each sample.`);
  }
  if (!allDistinct(names)) {
    throw refusal(`The header repeats ${listed(repeated(names))}. Give each sample a name of its own.`);
  }
}

export async function readMatrix(grid: Grid, hints: Hints, limits: ReadLimits): Promise<Matrix> {
  const { plan, rest } = await planReading(grid, hints, limits);
  const written = plan.samples.map(({ name }) => name);
  checkSamples(written, limits);
  const samples = shortened(written);
  const collected = await collect(plan, { rest, delimiter: grid.delimiter }, hints, limits);
  const renamed = samples.findIndex((name, at) => name !== written[at]);
  const renaming = `Samples are named after their files: ${quoted(written[renamed] ?? '')} is ${quoted(samples[renamed] ?? '')}.`;
  return {
    ...collected,
    kind: plan.kind,
    type: plan.type,
    open: plan.open,
    samples,
    headerNames: plan.samples.map(({ column }) => plan.header[column] ?? ''),
    factors: (plan.factors ?? []).map(({ name, values }) => ({
      name,
      values: plan.samples
        .map(({ column }) => values[column] ?? '')
        .map((value) => value.replace(/^(?:NA|na|-666)$/, '')),
    })),
    notes: [...plan.notes, ...(renamed < 0 ? [] : [renaming]), ...collected.notes],
  };
}
