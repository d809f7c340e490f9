import { z } from 'zod';
import { BUILT_IN, NEWER_BUILT_IN, type DatasetSpec } from './datasets.js';
import { generateMatrix } from './generate.js';
import type { Genome } from './genome.js';
import { SOURCES } from './listings.js';
import { ParameterList, toList } from './parameters.js';
import { JobFailure } from './queue.js';

const Summary = z.looseObject({
  title: z.string().default('Sandbox dataset'),
  type: z.string().default('rnaseq_counts'),
  description: z.string().nullable().default('Invented data from the sandbox. It says nothing about biology.'),
  group: z.string().nullable().default(null),
  sample_ids: z.array(z.string()).nullable().default(null),
  sample_metadata: z
    .array(z.object({ name: z.string(), values: z.array(z.string().nullable()) }))
    .nullable()
    .default(null),
  default_parameters: ParameterList.nullable().default(null),
});
export type Summary = z.output<typeof Summary>;

export const OwnDataset = z.object({ source: z.string(), id: z.string(), summary: Summary, matrix: z.string() });
export type OwnDataset = z.input<typeof OwnDataset>;

export interface Dataset {
  /** The id under which the service stores it once it is loaded. */
  id: string;
  summary: Summary;
  matrix: () => string;
}

interface Entry {
  source: string;
  id: string;
  summary: (k: number) => Summary;
  matrix: (k: number) => string;
}

const EXAMPLES = 'example_datasets';
const SINGLE_CELL = 'ebi_sc_gxa';
const SUGGESTED_K = 12;
export const SPECIES = 'Homo sapiens';

/** The datasets that can be found and loaded. Matrices are generated when first asked for. */
export class Catalogue {
  private entries: Entry[];

  constructor(genome: Genome, newer: boolean) {
    this.entries = [...BUILT_IN, ...(newer ? NEWER_BUILT_IN : [])].map(([source, id, spec]) => {
      const generated = new Map<number, string>();
      const matrix = (k: number): string => {
        const text = generated.get(k) ?? generateMatrix(genome, id, spec(k));
        generated.set(k, text);
        return text;
      };
      return { source, id, summary: (k) => summarise(spec(k)), matrix };
    });
  }

  add(dataset: OwnDataset): void {
    const { source, id, summary, matrix } = OwnDataset.parse(dataset);
    this.entries = this.entries.filter((entry) => entry.source !== source || entry.id !== id);
    this.entries.push({ source, id, summary: () => summary, matrix: () => matrix });
  }

  find(source: string, { dataset_id: id, k: clusters }: Record<string, string>): Dataset {
    if (!SOURCES.has(source)) throw new JobFailure(`Unknown resource identifier passed '${source}'.`);
    const needsK = source === SINGLE_CELL;
    if (!id || (needsK && !clusters)) throw new JobFailure('Missing required parameter: the dataset identifier.');

    const entry = this.entries.find((entry) => entry.source === source && entry.id === id);
    if (!entry) throw new JobFailure(`Failed to load dataset: Unknown dataset identifier ${id}`);
    const k = needsK ? Number(clusters) : SUGGESTED_K;
    if (!Number.isInteger(k) || k < 2 || k > 99) {
      throw new JobFailure(`Failed to load dataset: ${id} has no clustering with k = '${clusters}'`);
    }
    return { id: needsK ? `${id}_${k}` : id, summary: entry.summary(k), matrix: () => entry.matrix(k) };
  }

  examples(): object[] {
    return this.entries
      .filter(({ source }) => source === EXAMPLES)
      .map(({ id, summary }) => {
        const { title, type, description, group } = summary(SUGGESTED_K);
        // The service lists its Ribo-seq example under a type that it does not know.
        return { id, title, type: type === 'ribo_rna_seq' ? 'riboseq_counts' : type, description, group };
      });
  }

  /** Every keyword must be a word of the title. The examples are not indexed. */
  search(keywords: string, species: string, origin: string): object[] {
    const words = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    return this.entries
      .filter(({ source }) => source !== EXAMPLES && species.toLowerCase() === SPECIES.toLowerCase())
      .map(({ source, id, summary }) => ({
        id,
        title: summary(SUGGESTED_K).title,
        description: summary(SUGGESTED_K).description ?? '',
        species: SPECIES,
        resource_name: SOURCES.get(source),
        resource_loading_id: source,
        loading_parameters: toList({ dataset_id: id, ...(source === SINGLE_CELL && { k: String(SUGGESTED_K) }) }),
        web_link: `${origin}/about#${id}`,
      }))
      .filter(({ title }) => words(keywords).every((word) => words(title).includes(word)))
      .slice(0, 100);
  }
}

function summarise({ title, type, group, samples, factors, suggested }: DatasetSpec): Summary {
  return Summary.parse({
    title,
    type,
    group,
    sample_ids: samples,
    sample_metadata: Object.entries(factors).map(([name, values]) => ({ name, values })),
    default_parameters: suggested && toList(suggested),
  });
}
