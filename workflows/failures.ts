import {
  ActivityFailure,
  ApplicationFailure,
  CancelledFailure,
  ChildWorkflowFailure,
  isCancellation,
} from '@temporalio/workflow';
import { isReason, REASONS, type Reason } from '../domain/runs/outcomes.js';

export interface Ending {
  reason: Reason;
  message: string;
}

export const ending = (reason: Reason): Ending => ({ reason, message: REASONS[reason].advice });

/** Why a step ended the run. A bug in workflow code is thrown on, so that the run waits for a fixed worker. */
export function endingOf(error: unknown): Ending {
  if (isCancellation(error)) return ending('cancelled');
  const cause = error instanceof ActivityFailure || error instanceof ChildWorkflowFailure ? error.cause : error;
  if (cause instanceof ApplicationFailure && isReason(cause.type))
    return { reason: cause.type, message: cause.message };
  if (cause !== error || cause instanceof ApplicationFailure) return ending('internal_error');
  throw error;
}

/** Shows in Temporal as Failed with the reason as its type, or as Canceled if Temporal was asked to cancel. */
export function failureFor({ reason, message }: Ending, cancelRequested = false): Error {
  const failure =
    cancelRequested && reason === 'cancelled'
      ? new CancelledFailure(message)
      : ApplicationFailure.nonRetryable(message, reason);
  failure.stack = '';
  return failure;
}
