import { isCancellation } from '@temporalio/workflow';
import type { DatasetJob } from '../activities/gsa/datasets.js';
import { endingOf } from './failures.js';
import type { Places } from './slots.js';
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
      // The service keeps a loaded dataset only for a while, and loading it again is the cure.
      if (isCancellation(error) || endingOf(error).reason !== 'dataset_expired' || loads === MOST_LOADS) throw error;
    }
  }
}

/** Brings a public dataset into the store, holding one of the service's places for loads meanwhile. */
export function fetchDataset(
  job: DatasetJob,
  places: Places,
  { withMatrix = true, onStart = (): void => {} } = {},
): Promise<void> {
  const { scope, dataset } = job;
  const work = (): Promise<void> => {
    onStart();
    return loadAndKeep(job, withMatrix);
  };
  return places.hold('load', work, [scope, dataset.source, dataset.accession, dataset.k].join('/'));
}
