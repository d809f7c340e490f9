import { compareGroups, scoreSamples, type MappedRow, type Tables } from './analyse.js';
import { checkDesign, type Design } from './design.js';
import { Genome, type GenomeOptions } from './genome.js';
import { parseMatrix } from './matrix.js';
import { JobFailure } from './queue.js';

export interface AnalysisInput {
  method: string;
  parameters: Record<string, string>;
  datasets: { name: string; type: string; design: Design; parameters: Record<string, string>; data: string }[];
}

export interface ComputedResult {
  sandbox: true;
  method_name: string;
  results: (Tables & { name: string })[];
  mappings: { identifier: string; mapped_to: string[] }[];
}

const MIN_MAPPED = 10;

/**
 * A submission's result, without the release and the link. A pure function.
 * Throws a `JobFailure` with the status's description where the job would fail.
 */
export function computeResult(
  { method, parameters: requestParameters, datasets }: AnalysisInput,
  options?: GenomeOptions,
): ComputedResult {
  const methodName = method.toLowerCase();
  if (methodName !== methodName.trim()) throw new JobFailure(`Unsupported method '${method}' selected`);
  if (datasets.length === 0) throw new JobFailure('Request did not contain any datasets');

  const genome = new Genome(options);
  const tasks = datasets.map(({ name, type, design, data, parameters: datasetParameters }) => {
    const { samples, rows } = parseMatrix(name, data);
    if (methodName !== 'ssgsea') checkDesign(name, design, samples.length);
    const mapped = rows.flatMap(({ id, values }): MappedRow[] => {
      const gene = genome.map(id);
      return gene ? [{ id, values: values(), protein: gene.protein, sets: gene.sets }] : [];
    });
    return { genome, method, name, type, design, samples, rows: mapped, requestParameters, datasetParameters };
  });

  const proteins = new Map(tasks.flatMap(({ rows }) => rows.map(({ id, protein }) => [id, protein])));
  if (proteins.size === 0) throw new JobFailure('Failed to map any submitted identifiers');
  if (proteins.size < MIN_MAPPED) {
    throw new JobFailure(`Only ${proteins.size} identifiers could be mapped. Please submit at least ${MIN_MAPPED}.`);
  }

  const analyse = methodName === 'ssgsea' ? scoreSamples : compareGroups;
  return {
    sandbox: true,
    method_name: methodName,
    results: tasks.map((task) => ({ name: task.name, ...analyse(task) })),
    mappings: [...proteins].map(([identifier, protein]) => ({ identifier, mapped_to: [protein] })),
  };
}
