import { count, covariatesOf, type Design } from './design.js';
import type { Gene, Genome } from './genome.js';
import { NORMALISATIONS } from './listings.js';
import { JobFailure } from './queue.js';
import { linearModel, mean } from './statistics.js';
import { cameraTable, foldChangeTable, padogTable, scoreTable, valueTable, type Measured } from './tables.js';

export type MappedRow = Gene & { id: string; values: number[] };

/** One dataset, read and mapped, with the request's method and parameters. */
export interface Task {
  genome: Genome;
  method: string;
  name: string;
  type: string;
  design: Design;
  samples: string[];
  rows: MappedRow[];
  requestParameters: Record<string, string>;
  datasetParameters: Record<string, string>;
}

export interface Tables {
  pathways: string;
  fold_changes: string;
}

/** An error inside R. For Camera and PADOG it reaches the client with nothing after the colon. */
const methodFailure = ({ method }: Task, reason = ''): JobFailure =>
  new JobFailure(`${method} analysis failed: ${reason}`, { late: true });

/** Camera and PADOG. Positive means higher in group2. */
export function compareGroups(task: Task): Tables {
  const { analysisGroup: groups, comparison } = task.design;
  const { group1, group2 } = comparison;
  if (groups.length > task.samples.length) throw filterFailure(task);
  const covariates = covariatesOf(task.design);
  const usable = (labels: string[]): boolean => labels.length === task.samples.length && new Set(labels).size > 1;
  if (![groups, ...covariates.values()].every(usable)) {
    throw methodFailure(task, `Dataset '${task.name}' contains invalid data`);
  }

  const contrast = groups.map((group) => (Number(group === group2) - Number(group === group1)) / 2);
  const otherGroups = groups.map((group, at) => (contrast[at] ? '' : `other ${group}`));
  const isCamera = task.method.toLowerCase() === 'camera';
  const full = linearModel(contrast, [otherGroups, ...covariates.values()]);
  // PADOG's covariates move its fold changes only.
  const test = isCamera ? full : linearModel(contrast, [otherGroups, ...pairing(task, covariates, contrast)]);
  if (!test) throw methodFailure(task);

  const columnsOf = (group: string): number[] => groups.flatMap((label, at) => (label === group ? [at] : []));
  const genes = measure(task, [columnsOf(group1), columnsOf(group2)], parametersOf(task)).map((gene) => {
    const { id, sets, levels } = gene;
    const fit = (full ?? test)(levels);
    return { id, sets, average: mean(levels, Number), fit, score: isCamera ? fit.z : test(levels).z };
  });
  return { pathways: (isCamera ? cameraTable : padogTable)(task.genome, genes), fold_changes: foldChangeTable(genes) };
}

/** ssGSEA, which reads neither the design nor a dataset's own parameters. */
export function scoreSamples(task: Task): Tables {
  const { pathways: only, min_size = '1', max_size = '1000' } = task.requestParameters;
  const genes = measure(task, [[...task.samples.keys()]], task.requestParameters);
  const ids = only ? only.split(',').map((id) => id.trim()) : undefined;
  const pathways = scoreTable(
    task.genome,
    genes,
    task.samples,
    (id, size) => (ids?.includes(id) ?? true) && size >= Number(min_size) && size <= Number(max_size),
  );
  if (!pathways) throw methodFailure(task, 'Error in gsva() : \n  No gene set matches the identifiers of the data.\n');
  return { pathways, fold_changes: valueTable(genes, task.samples) };
}

const parametersOf = (task: Task): Record<string, string> => ({ ...task.requestParameters, ...task.datasetParameters });

const filterFailure = ({ name }: Task): JobFailure =>
  new JobFailure(`Failed to filter dataset ${name}. Please ensure that both analysis groups have samples.`);

/** Samples in neither group are left out before the pairs are made. */
function pairing(task: Task, covariates: Map<string, string[]>, contrast: number[]): string[][] {
  const name = parametersOf(task).sample_groups;
  if (!name) return [];
  const labels = covariates.get(name) ?? [];
  const compared = labels.filter((_, at) => contrast[at]);
  const [first] = compared;
  if (first === undefined || compared.some((pair) => count(compared, pair) !== 2)) throw methodFailure(task);
  return [labels.map((label, at) => (contrast[at] ? label : first))];
}

/** Keeps the genes that some group has enough values for (a zero counts as missing), and normalises them. */
function measure(task: Task, groups: number[][], parameters: Record<string, string>): Measured[] {
  // The service advertises this one for each dataset, but reads it from the request alone.
  const limit = Number(task.requestParameters.max_missing_values ?? 0.5);
  if (Number.isNaN(limit)) throw filterFailure(task);
  const rows = task.rows.filter(({ values }) =>
    groups.some((columns) => columns.filter((at) => values[at] === 0).length < limit * columns.length),
  );
  if (rows.length === 0) {
    throw new JobFailure(`No identifiers left in dataset ${task.name} after filtering. Adjust max_missing_values.`);
  }

  const discrete = ['rnaseq_counts', 'proteomics_sc', 'ribo_rna_seq'].includes(task.type);
  const setting = discrete ? 'discrete_norm_function' : 'continuous_norm_function';
  const normalisation = parameters[setting] ?? (discrete ? 'TMM' : 'none');
  const valid = (value: number): boolean => Number.isFinite(value) && (!discrete || value >= 0);
  if (!NORMALISATIONS[setting].includes(normalisation) || !rows.every(({ values }) => values.every(valid))) {
    throw methodFailure(task);
  }

  // Every normalisation but "none" centres the samples on a common mean.
  const logs = rows.map(({ values }) => (discrete ? values.map((value) => Math.log2(value + 0.5)) : values));
  const means = task.samples.map((_, at) => logs.reduce((total, row) => total + (row[at] ?? 0), 0) / logs.length);
  const offsets = means.map((own) => (normalisation === 'none' ? 0 : own - mean(means, Number)));
  return rows.map(({ id, sets, values }, row) => {
    return { id, sets, values, levels: (logs[row] ?? []).map((value, at) => value - (offsets[at] ?? 0)) };
  });
}
