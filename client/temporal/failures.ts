import { FlowError, InvalidInputError, StoreError } from '../../domain/errors.js';
import { isReason, REASONS } from '../../domain/runs/outcomes.js';

/** What a failed workflow gave as its reason: our own words, from the innermost failure. */
export function failureIn(error: unknown): { type?: string; message: string } | undefined {
  if (!(error instanceof Error) || error.name !== 'WorkflowFailedError') return undefined;
  let failure: Error = error;
  while (failure.cause instanceof Error) failure = failure.cause;
  return {
    type: 'type' in failure && typeof failure.type === 'string' ? failure.type : failure.name,
    message: failure.message,
  };
}

/** The library's error for a failed workflow that called the service. Any other error is returned as it is. */
export function asFlowError(error: unknown): unknown {
  const failure = failureIn(error);
  if (!failure) return error;
  if (failure.type === 'store_corrupt') return new StoreError('corrupt', failure.message);
  const wrongInput = isReason(failure.type) && REASONS[failure.type].outcome === 'rejected';
  return wrongInput ? new InvalidInputError(failure.message) : new FlowError('service', failure.message);
}
