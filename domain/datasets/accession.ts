import { z } from 'zod';

export const SOURCES = ['example_datasets', 'ebi_gxa', 'ebi_sc_gxa', 'grein', 'geo_microarray'] as const;
export const source = z.enum(SOURCES);
export type Source = z.infer<typeof source>;

const example = /^EXAMPLE_[A-Z0-9_]{1,40}$/;
const atlas = /^E-[A-Z]{4}-\d{1,9}$/;
const geo = /^GSE\d{1,9}$/;
const FORMS: Record<Source, RegExp> = {
  example_datasets: example,
  ebi_gxa: atlas,
  ebi_sc_gxa: atlas,
  grein: geo,
  geo_microarray: geo,
};

export const accession = z
  .string()
  .regex(
    new RegExp([example, atlas, geo].map((form) => form.source).join('|')),
    'must look like EXAMPLE_MEL_RNA, E-MTAB-2770 or GSE42872',
  );

export const datasetChoice = z.strictObject({
  accession: accession.describe('A public dataset, such as EXAMPLE_MEL_RNA, E-MTAB-2770 or GSE42872'),
  source: source.optional().describe('Needed where the accession fits several sources'),
  k: z.int().min(1).max(1000).optional().describe('The number of clusters, for ebi_sc_gxa only'),
});
export type DatasetChoice = z.infer<typeof datasetChoice>;

export interface PublicDataset {
  accession: string;
  source: string;
  k?: number;
}

/** The one source that the choice can mean, or why there is none. */
export function sourceOf({ accession, source, k }: DatasetChoice): { source: Source } | { problem: string } {
  // Only the single-cell Atlas takes `k`, and it requires it, which tells the two Atlases apart.
  const fitting = SOURCES.filter((one) => FORMS[one].test(accession) && (one === 'ebi_sc_gxa') === (k !== undefined));
  const [only, ...others] = fitting.filter((one) => source === undefined || one === source);
  if (only && others.length === 0) return { source: only };
  if (only) return { problem: 'source is needed for a GSE accession: grein (RNA-seq counts) or geo_microarray' };
  if (source === 'ebi_sc_gxa' && k === undefined) return { problem: 'ebi_sc_gxa needs k, the number of clusters' };
  if (k !== undefined) return { problem: 'k is only for accessions of the single-cell Atlas (ebi_sc_gxa)' };
  return { problem: `this accession is not one of ${source}; it fits ${fitting.join(' or ')}` };
}

export const datasetKey = ({ source, accession, k }: PublicDataset): string =>
  [source, accession, ...(k === undefined ? [] : [k])].join('.');
