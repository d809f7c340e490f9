// What clients and workflows agree on. Workflows import this file, so it stays free of zod.
import type { Reason } from '../runs/outcomes.js';

export const ANALYSIS_QUEUE = 'reactome-flow';
/** Chat turns wait on these calls, so no flood of analyses may stand in their way. */
export const TOOL_QUEUE = 'reactome-flow-tools';

export const SWEEP_SCHEDULE = 'reactome-flow-sweep';

/** SQL visibility allows ten custom keywords and three keyword lists in a namespace. */
export const ATTRIBUTES = {
  stage: { name: 'FlowStage', type: 'KEYWORD' },
  outcome: { name: 'FlowOutcome', type: 'KEYWORD' },
  reason: { name: 'FlowReason', type: 'KEYWORD' },
  method: { name: 'FlowMethod', type: 'KEYWORD' },
  release: { name: 'FlowRelease', type: 'KEYWORD' },
  batch: { name: 'FlowBatch', type: 'KEYWORD' },
  owner: { name: 'FlowOwner', type: 'KEYWORD' },
  source: { name: 'FlowSource', type: 'KEYWORD_LIST' },
  accession: { name: 'FlowAccession', type: 'KEYWORD_LIST' },
} as const;

/** The input of an `analysis` workflow whose request is in the store, under the workflow's id. */
export interface StoredInput {
  /** The id of that store. */
  store: string;
}

export const rowRunId = (batchId: string, row: number): string => `${batchId}-${row + 1}`;

/** The batch that a run is a row of, if it is one. */
export const batchIdOf = (runId: string): string | undefined => /^(batch-[a-z0-9]{10})-\d+$/.exec(runId)?.[1];

/** One gate for each service address, so that a dead sandbox cannot hold places meant for the real service. */
export const gateId = (serviceHash: string): string => `admission-${serviceHash}`;

/** Why a run ended, if its workflow has this status in Temporal (or none) and left no record. */
export const reasonForClosed = (status?: string): Reason =>
  status === 'TERMINATED' ? 'terminated' : status === 'TIMED_OUT' ? 'deadline' : 'abandoned';

/** The input of a `batch` workflow, whose rows are in the store under the workflow's id. */
export interface BatchInput extends StoredInput {
  rows: number;
  /** A keyed hash. */
  owner: string;
}
