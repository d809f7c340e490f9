import { NO_DESIGN } from './design/wire.js';
import { traitsOf } from './methods.js';
import { isSignificant, testedPathways, type Pathway } from './pathways.js';
import { SANDBOX_NOTICE } from './phrases.js';
import type { Plan, PlannedDataset } from './plan.js';
import { printsAs } from './private.js';
import type { Collected } from './record.js';
import type { Table } from './table.js';

export interface Change {
  what: string;
  before: string | null;
  after: string | null;
}

type Standing = Pick<Pathway, 'direction' | 'fdr'>;

export interface PathwayChange {
  id: string;
  name: string;
  before: Standing | null;
  after: Standing | null;
}

export const PATHWAY_CHANGES = [
  'becameSignificant',
  'ceasedToBeSignificant',
  'changedDirection',
  'appeared',
  'vanished',
] as const;

export type DatasetDiff = { name: string } & Record<(typeof PATHWAY_CHANGES)[number], PathwayChange[]>;

/** What differs between two complete runs. It names the user's groups, so it is not for a model. */
export interface RunDiff {
  before: string;
  after: string;
  /** Inputs, parameters and release. */
  changes: Change[];
  warnings: string[];
  datasets: DatasetDiff[];
}

export interface DiffSide {
  runId: string;
  plan: Plan;
  result: Collected;
  tables: (Table | undefined)[];
}

type Facts = Record<string, string | null | undefined>;

const prefixed = (prefix: string, facts: Facts): Facts =>
  Object.fromEntries(Object.entries(facts).map(([key, value]) => [prefix + key, value]));

function datasetFacts({
  accession,
  type,
  matrix,
  comparison,
  samples,
  groups,
  parameters,
  design,
}: PlannedDataset): Facts {
  const covariates = Object.entries(design).filter(([name]) => !(name in NO_DESIGN));
  const members = (level?: string): string | undefined =>
    groups &&
    samples
      .filter((_, index) => groups[index] === level)
      .sort()
      .join(', ');
  return {
    dataset: accession ?? 'upload',
    type,
    'matrix sha256': matrix.sha256,
    factor: comparison?.factor,
    reference: comparison?.reference,
    test: comparison?.test,
    'reference samples': members(comparison?.reference),
    'test samples': members(comparison?.test),
    covariates: comparison?.covariates.toSorted().join(', ') || undefined,
    'paired by': comparison?.pairBy,
    ...prefixed('values of ', Object.fromEntries(covariates.map(([name, values]) => [name, String(values)]))),
    ...prefixed('dataset parameter ', parameters),
  };
}

function factsOf({ plan, result }: DiffSide, several: boolean): Facts {
  const facts = { method: plan.method, release: result.release, ...prefixed('parameter ', plan.parameters) };
  return plan.datasets.reduce<Facts>(
    (all, one, index) => ({ ...all, ...prefixed(several ? `${index + 1}: ` : '', datasetFacts(one)) }),
    facts,
  );
}

/** Pathways by id. Without a comparison the other columns are samples, whatever they are called. */
function pathwaysOf({ plan, tables }: DiffSide, index: number): Map<string, Pathway> {
  const table = tables[index];
  const all = table ? testedPathways(table) : [];
  const pathways = plan.datasets[index]?.comparison ? all : all.map((one) => ({ ...one, fdr: null, direction: null }));
  return new Map(pathways.map((one) => [one.id || one.name, one]));
}

function diffPathways(
  name: string,
  before: Map<string, Pathway>,
  after: Map<string, Pathway>,
  tested: boolean,
): DatasetDiff {
  const standing = (one?: Pathway): Standing | null => (one ? { direction: one.direction, fdr: one.fdr } : null);
  const where = (among: Map<string, Pathway>, holds: (was?: Pathway, is?: Pathway) => unknown): PathwayChange[] =>
    [...among]
      .filter(([key]) => holds(before.get(key), after.get(key)))
      .map(([key, { id, name }]) => ({ id, name, before: standing(before.get(key)), after: standing(after.get(key)) }));
  return {
    name,
    becameSignificant: where(after, (was, is) => tested && was && is && !isSignificant(was) && isSignificant(is)),
    ceasedToBeSignificant: where(before, (was, is) => tested && was && is && isSignificant(was) && !isSignificant(is)),
    changedDirection: where(after, (was, is) => was?.direction && is?.direction && was.direction !== is.direction),
    appeared: where(after, (was) => !was),
    vanished: where(before, (_, is) => !is),
  };
}

function warningsFor(before: DiffSide, after: DiffSide): string[] {
  const methods = [...new Set([before.plan.method, after.plan.method])];
  const swapped = before.plan.datasets.some(({ comparison: was }, index) => {
    const is = after.plan.datasets[index]?.comparison;
    return was && is && was.reference === is.test && was.test === is.reference;
  });
  const names = (side: DiffSide): string => side.plan.datasets.map(({ accession }) => accession ?? 'upload').join();
  return [
    (before.result.sandbox || after.result.sandbox) && SANDBOX_NOTICE,
    ...methods.map(
      (name) =>
        !traitsOf(name).repeatable && `${name} is unseeded, so two runs of it differ even when nothing has changed.`,
    ),
    ...methods.map((name) => traitsOf(name).caveat ?? false),
    swapped && 'The reference and test groups are swapped, so "Up" has opposite meanings in the two runs.',
    names(before) !== names(after) &&
      'The runs have different datasets. They are compared in order, as far as both have one.',
  ].filter((warning) => warning !== false);
}

export function diffRuns(before: DiffSide, after: DiffSide): RunDiff {
  const several = Math.max(before.plan.datasets.length, after.plan.datasets.length) > 1;
  const [was, is] = [factsOf(before, several), factsOf(after, several)];
  const changes = Object.keys({ ...was, ...is })
    .map((what) => ({ what, before: was[what] ?? null, after: is[what] ?? null }))
    .filter((change) => change.before !== change.after);
  const tested = [before, after].every(({ plan }) => traitsOf(plan.method).compares);
  const datasets = after.plan.datasets
    .slice(0, before.plan.datasets.length)
    .map(({ name }, index) => diffPathways(name, pathwaysOf(before, index), pathwaysOf(after, index), tested));
  const diff = { before: before.runId, after: after.runId, changes, warnings: warningsFor(before, after), datasets };
  return printsAs(`diff of ${before.runId} and ${after.runId}`, diff);
}
