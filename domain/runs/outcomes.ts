// Workflows import this file, so it stays free of zod.

export const OUTCOMES = ['complete', 'no_result', 'rejected', 'failed', 'timed_out', 'cancelled'] as const;
export type Outcome = (typeof OUTCOMES)[number];

interface ReasonInfo {
  outcome: Exclude<Outcome, 'complete'>;
  /** Whether the same request is worth running again. */
  retryable: boolean;
  /** What happened and what to do, fit for any audience. */
  advice: string;
}

const rejected = (advice: string): ReasonInfo => ({ outcome: 'rejected', retryable: false, advice });
const failed = (advice: string): ReasonInfo => ({ outcome: 'failed', retryable: false, advice });
const retryableFailure = (advice: string): ReasonInfo => ({ outcome: 'failed', retryable: true, advice });
const cancelled = (advice: string): ReasonInfo => ({ outcome: 'cancelled', retryable: false, advice });

export const REASONS = {
  invalid_request: rejected('The request is malformed. Correct it and start a new run.'),
  unknown_dataset: rejected(
    'The source has no such dataset. Check the accession, and give k for the single-cell Atlas.',
  ),
  invalid_method: rejected('The service does not offer this method for this data.'),
  invalid_parameter: rejected('A parameter does not fit the method.'),
  invalid_design: rejected('This comparison cannot be analysed. Correct the factor, the groups or the covariates.'),
  samples_mismatch: rejected("The dataset's annotation and matrix name different samples. Upload corrected files."),
  unusable_matrix: rejected('The matrix is malformed, too small or too large. Upload a corrected file.'),
  upload_gone: rejected('The upload has expired or was deleted. Give the file again.'),
  service_refused: rejected('The service refused the submission. Only the user is shown its words, if it gave any.'),
  analysis_failed: failed(
    'The service could not analyse this data. Only the user is shown its words. Correct the data or the design.',
  ),
  service_error: failed('The service answered with a client error. Check REACTOME_GSA_URL and any proxy.'),
  bad_reply: failed('The service answered in a form that this version does not know. Check REACTOME_GSA_URL.'),
  service_interrupted: retryableFailure('The service was interrupted while it ran the analysis. Rerun it.'),
  service_timeout: retryableFailure('The analysis timed out inside the service. Rerun it later.'),
  mapping_failed: retryableFailure(
    'Identifier mapping failed, perhaps in an outage. Check the identifiers, then rerun.',
  ),
  load_failed: retryableFailure('The service could not fetch the dataset from its source. Rerun it later.'),
  dataset_expired: retryableFailure('The service kept losing the loaded dataset. Rerun it later.'),
  job_lost: retryableFailure('The service lost the job, in its queue or its storage. Rerun it.'),
  submission_unconfirmed: retryableFailure(
    'Two submissions got no receipt, and a third could flood the service. Rerun later.',
  ),
  store_corrupt: retryableFailure('Stored data is missing or does not match its hash. Check the store, then rerun.'),
  store_full: retryableFailure('There is no room for the results. Delete runs or raise the quota, then rerun.'),
  store_mismatch: retryableFailure(
    'The worker cannot find this run in its store. Give all processes one store, then rerun.',
  ),
  abandoned: retryableFailure('Temporal has no live workflow for this run. Rerun it.'),
  internal_error: retryableFailure("reactome-flow itself failed. See the worker's log, then rerun."),
  empty_result: {
    outcome: 'no_result',
    retryable: false,
    advice: 'The service sent no pathway table, which is not "no significant pathways". Check identifiers and species.',
  },
  deadline: {
    outcome: 'timed_out',
    retryable: true,
    advice: 'The run passed its deadline. Check the service with `reactome-flow probe`, then rerun.',
  },
  cancelled: cancelled('The run was cancelled. ReactomeGSA cannot stop a submitted job; its result is discarded.'),
  terminated: cancelled('An operator terminated the run in Temporal.'),
} satisfies Record<string, ReasonInfo>;

export type Reason = keyof typeof REASONS;

export const isReason = (code: unknown): code is Reason => typeof code === 'string' && Object.hasOwn(REASONS, code);

export const outcomeOf = (reason: Reason | undefined): Outcome => (reason ? REASONS[reason].outcome : 'complete');

export const STAGES = [
  'starting',
  'waiting',
  'loading',
  'checking',
  'submitting',
  'analysing',
  'collecting',
  'ended',
] as const;
export type Stage = (typeof STAGES)[number];
