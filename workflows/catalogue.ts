import type { CatalogueQuestion } from '../domain/datasets/catalogue.js';
import { step } from './steps.js';

/** Searches the service's datasets, or lists its methods. */
export function catalogue(question: CatalogueQuestion): Promise<void> {
  const summary = question.search ? 'Search the datasets' : 'List the methods';
  return step(summary, { retry: { maximumAttempts: 3 } }).askCatalogue(question);
}
