import { z } from 'zod';
import type { RunFault } from '../scenario.js';
import { eachRun } from './cases.js';

/** The submissions rule checks that a lost receipt explains `submission_unconfirmed`. */
const orUnconfirmed = (...endings: string[]): string[] => [...endings, 'submission_unconfirmed'];

const EXPECTED: Record<RunFault, string[]> = {
  none: orUnconfirmed('complete'),
  fail: orUnconfirmed('analysis_failed'),
  interrupt: orUnconfirmed('service_interrupted'),
  lose: orUnconfirmed('job_lost'),
  evict: orUnconfirmed('job_lost'),
  empty: orUnconfirmed('empty_result'),
  'cancel-early': orUnconfirmed('cancelled'),
  'cancel-submitted': orUnconfirmed('cancelled'),
  'cancel-racing': orUnconfirmed('cancelled', 'complete'),
  'expire-twice': orUnconfirmed('complete'),
  'load-evict': orUnconfirmed('complete'),
  'bad-design': ['invalid_design'],
  'expire-always': ['dataset_expired'],
  'load-fail': ['load_failed'],
};

const told = z.object({ runId: z.string(), outcome: z.string(), reason: z.string().optional() });

/** Every run ends as its fault requires, and the store, both views and Temporal agree on that. */
export const outcomes = eachRun(({ run, visit, ending, jobs, histories }) => {
  if (visit?.runId === undefined) return `was never accepted: ${visit?.gaveUp}`;
  if (ending === undefined) return 'never ended';
  const expected = EXPECTED[run.fate];
  if (!expected.includes(ending)) return `ended as ${ending}, not ${expected[0]}`;
  if (!expected.includes('submission_unconfirmed') && jobs.length > 0) return 'should not have been submitted';

  for (const view of [visit.model, visit.user]) {
    if (view === undefined) return `ended, but its user never learnt how: ${visit.gaveUp}`;
    const { runId, outcome, reason = outcome } = told.parse(JSON.parse(view));
    if (runId !== visit.runId || reason !== ending) return `ended as ${ending}, but a view says ${reason} of ${runId}`;
  }

  // A row that is cancelled before its turn needs no workflow.
  if (histories.length === 0 && ending !== 'cancelled') return 'has no history';
  const fitting = ending === 'complete' ? ['COMPLETED'] : ['FAILED', ...(ending === 'cancelled' ? ['CANCELLED'] : [])];
  const odd = histories.find(({ status }) => !fitting.includes(status));
  return odd && `ended as ${ending}, but Temporal shows ${odd.status}`;
});
