import { alignmentPath, isAlignmentFile } from '../../datasets/sample-names.js';
import type { DataType, SampleTable } from '../../datasets/samples.js';
import { counted } from '../../text/format.js';
import type { ReadLimits } from '../inspection.js';
import { overLimit, quotedCell, quotedCells, refusal, type ReadingProblem } from '../problem.js';
import { allDistinct, range, repeated, type Grid } from '../rows.js';
import { collect, type MatrixValues } from './collect.js';
import { findHeader } from './header.js';
import { layouts } from './layouts/index.js';
import { plain } from './layouts/plain.js';
import { checkOrientation, transpose } from './orientation.js';
import type { Hints, Structure } from './structure.js';

/** A matrix as its file has it: nothing is merged or transformed yet. */
export interface Matrix extends MatrixValues, SampleTable {
  kind: string;
  /** The samples as the header spells them, BAM folders and all. */
  headerNames: string[];
  /** The type that the format implies. */
  type?: DataType;
  open?: ReadingProblem;
}

async function planReading(
  grid: Grid,
  hints: Hints,
  limits: ReadLimits,
): Promise<{ structure: Structure; rest: Grid['rest'] }> {
  for (const layout of layouts) {
    const structure = layout(grid, hints);
    if (structure) return { structure, rest: grid.rest };
  }
  const table = findHeader(grid.head, hints);
  if (hints.orientation === 'samples-in-rows') return transpose(table, grid, hints, limits);
  checkOrientation(table, grid, hints, limits);
  return { structure: plain(table, hints), rest: grid.rest };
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
    throw refusal(`The file holds a single sample, ${quotedCells(names)}; a matrix needs a column for each sample.`);
  }
  if (!allDistinct(names)) {
    throw refusal(`The header repeats ${quotedCells(repeated(names))}. Give each sample a name of its own.`);
  }
}

export async function readMatrix(grid: Grid, hints: Hints, limits: ReadLimits): Promise<Matrix> {
  const { structure, rest } = await planReading(grid, hints, limits);
  const written = structure.samples.map(({ name }) => name);
  checkSamples(written, limits);
  const samples = shortened(written);
  const collected = await collect(structure, { rest, delimiter: grid.delimiter }, hints, limits);
  const renamed = samples.findIndex((name, at) => name !== written[at]);
  const renaming = `Samples are named after their files: ${quotedCell(written[renamed] ?? '')} is ${quotedCell(samples[renamed] ?? '')}.`;
  return {
    ...collected,
    kind: structure.kind,
    type: structure.type,
    open: structure.open,
    samples,
    headerNames: structure.samples.map(({ column }) => structure.header[column] ?? ''),
    factors: (structure.factors ?? []).map(({ name, values }) => ({
      name,
      values: structure.samples
        .map(({ column }) => values[column] ?? '')
        .map((value) => value.replace(/^(?:NA|na|-666)$/, '')),
    })),
    notes: [...structure.notes, ...(renamed < 0 ? [] : [renaming]), ...collected.notes],
  };
}
