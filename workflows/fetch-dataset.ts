import { isCancellation } from '@temporalio/workflow';
import type { DatasetJob } from '../activities/gsa/datasets.js';
import { endingOf } from './failures.js';
import type { Slots } from './slots.js';
import { step } from './steps.js';

const MOST_LOADS = 4;

async function loadAndKeep(job: DatasetJob, withMatrix: boolean): Promise<void> {
  const { accession } = job.dataset;
  for (let loads = 1; ; loads += 1) {
    const datasetId = await step(`Have ReactomeGSA load ${accession}`).load(job);
    if (datasetId === null) return;
    try {
      await step(`Store the samples and factors of ${accession}`).describe(job, datasetId);
      if (withMatrix) await step(`Store the matrix of ${accession}`).download(job, datasetId);
      return;
    } catch (error) {
      // The service keeps a loaded dataset only for a while, so it is loaded again.
      if (isCancellation(error) || endingOf(error).reason !== 'dataset_expired' || loads === MOST_LOADS) throw error;
    }
  }
}

/** Brings a public dataset into the store, holding a load slot meanwhile. */
export function fetchDataset(
  job: DatasetJob,
  slots: Slots,
  { withMatrix = true, onStart = (): void => {} } = {},
): Promise<void> {
  const { scope, dataset } = job;
  const work = (): Promise<void> => {
    onStart();
    return loadAndKeep(job, withMatrix);
  };
  return slots.hold('load', work, [scope, dataset.source, dataset.accession, dataset.k].join('/'));
}
