import { z } from 'zod';
import { method } from '../analysis/methods.js';
import { datasetHit } from './dataset.js';

export const datasetSearch = z.strictObject({
  words: z.string().trim().min(1).max(200).describe("Words that must all occur in a dataset's title"),
  species: z.string().max(80).optional().describe('Latin name; Homo sapiens if left out'),
});
export type DatasetSearch = z.infer<typeof datasetSearch>;

/** A question for the service's catalogue: a search, or with none the list of methods. */
export interface CatalogueQuestion {
  service?: string;
  search?: DatasetSearch;
}

export const datasetHits = z.array(datasetHit);
export const methodList = z.array(method);
