import { continueAsNew, executeChild, isCancellation, ParentClosePolicy, workflowInfo } from '@temporalio/workflow';
import type { PublicDataset } from '../domain/datasets/accession.js';
import type { LoadInput } from '../domain/temporal/contract.js';
import { dataset as datasetWorkflow } from './dataset.js';
import { endingOf } from './failures.js';
import { setAttributes } from './stage-reporter.js';
import { bookkeeping, step } from './steps.js';

/**
 * Checks the requests that a client left in the store as their runs would, and leaves the problems beside them. That
 * loads each public dataset, which the rows then share. One execution loads one page of the datasets.
 */
export async function checkBatch(input: LoadInput, page = 0): Promise<void> {
  const { owner, ...load } = input;
  const { service, scope, deadlineMs } = load;
  if (owner !== undefined) setAttributes({ owner });
  if (page === 0) await step('List the methods', { scheduleToCloseTimeout: deadlineMs }).askCatalogue({ service });
  const { datasets, window, more } = await bookkeeping.datasetsToLoad(scope, page);

  async function loadOne(dataset: PublicDataset): Promise<void> {
    try {
      await executeChild(datasetWorkflow, {
        workflowId: [workflowInfo().workflowId, dataset.source, dataset.accession, dataset.k ?? []].flat().join('.'),
        args: [{ ...load, dataset, forBatch: true }],
        staticSummary: `Fetch ${dataset.accession}`,
        // A terminated load could not release its slot.
        parentClosePolicy: ParentClosePolicy.REQUEST_CANCEL,
      });
    } catch (error) {
      if (isCancellation(error)) throw error;
      await bookkeeping.recordFailedLoad(scope, dataset, endingOf(error).message);
    }
  }
  async function loadRest(): Promise<void> {
    for (let next = datasets.shift(); next; next = datasets.shift()) await loadOne(next);
  }

  // A window at a time, so that one check cannot fill the gate's queue.
  await Promise.all(Array.from({ length: window }, loadRest));
  if (more) await continueAsNew<typeof checkBatch>(input, page + 1);
  await step('Check the method, parameters and design of each row').checkRows(scope);
}
