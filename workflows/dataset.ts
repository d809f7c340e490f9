import type { DatasetErrand } from '../domain/datasets/catalogue.js';
import { withDeadline } from './deadline.js';
import { endingOf, failureFor } from './failures.js';
import { fetchDataset } from './fetch-dataset.js';
import { Places } from './slots.js';
import { bookkeeping } from './steps.js';

/** Fetches a public dataset with no analysis: to describe it, or for the rows of a batch to share. */
export async function dataset({ scope, dataset, forBatch, deadlineMs, ...errand }: DatasetErrand): Promise<void> {
  const service = errand.service ?? (await bookkeeping.defaultService());
  try {
    await withDeadline(deadlineMs, () =>
      fetchDataset({ service, scope, dataset }, new Places(service, forBatch), { withMatrix: forBatch }),
    );
  } catch (error) {
    throw failureFor(endingOf(error), true);
  }
}
