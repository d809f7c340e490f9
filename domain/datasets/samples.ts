import { z } from 'zod';
import { stored } from '../stored.js';

export const dataType = z.enum([
  'rnaseq_counts',
  'rnaseq_norm',
  'proteomics_int',
  'proteomics_sc',
  'microarray_norm',
  'ribo_rna_seq',
]);
export type DataType = z.infer<typeof dataType>;

/** One property of the samples. `values` has an entry for each sample; an empty one means "not stated". */
export const factor = stored({ name: z.string(), values: z.array(z.string()) });
export type Factor = z.infer<typeof factor>;

/** Samples and what is known about them, all in one order. */
export const sampleTable = stored({ samples: z.array(z.string()), factors: z.array(factor) });
export type SampleTable = z.infer<typeof sampleTable>;

export const levelsOf = ({ values }: Factor): string[] => [...new Set(values)].filter((value) => value !== '');
