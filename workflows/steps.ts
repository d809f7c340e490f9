import {
  ActivityCancellationType,
  proxyActivities,
  proxyLocalActivities,
  type ActivityOptions,
} from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';

/** Short enough that work resumes within 20 s of a worker's death, even after the longest wait between tries. */
let heartbeatTimeoutMs = 14_000;
const RETRY = { initialInterval: '250ms', maximumInterval: '4s' } as const;

/** For the later steps of this workflow alone: each workflow has its own copy of a module's variables. */
export const setHeartbeatTimeout = (ms = heartbeatTimeoutMs): void => void (heartbeatTimeoutMs = ms);

/** Heartbeating activities, tried until they succeed, end the run or are cancelled. `summary` shows in the UI. */
export const step = (summary: string, options: ActivityOptions = {}): Activities =>
  proxyActivities<Activities>({
    summary,
    startToCloseTimeout: '3650d',
    heartbeatTimeout: heartbeatTimeoutMs,
    // Clean-up must not begin while a step can still write.
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    retry: RETRY,
    ...options,
  });

/** Brief, idempotent calls to the store or the gate. As local activities they cost one event and no round trip. */
export const bookkeeping = proxyLocalActivities<Activities>({
  startToCloseTimeout: '30s',
  localRetryThreshold: '5s',
  retry: { initialInterval: '250ms', maximumInterval: '5m' },
});
