import type { Case, Rule } from './cases.js';

/** A job that the service lost holds its slot until the run's queue timeout, which is at least this long. */
export const QUEUE_TIMEOUT_MS = 5000;

/** The most jobs at the service at once. It cannot cancel, so those without a receipt or of a cancelled run are left out. */
export function peakOf(cases: Case[]): number {
  const spans = cases
    .filter(({ ending }) => ending !== 'cancelled')
    .flatMap(({ jobs, stored }) => jobs.filter(({ id }) => id === stored?.receipt?.analysisId))
    .map(({ at, endedAt }) => ({ from: at, to: endedAt ?? at + QUEUE_TIMEOUT_MS }));
  return Math.max(
    0,
    ...spans.map((span) => spans.filter(({ from, to }) => from <= span.from && span.from < to).length),
  );
}

export const admission: Rule = ({ plan }, cases) =>
  peakOf(cases) > plan.slots ? [`${peakOf(cases)} jobs ran at once, and the limit is ${plan.slots}.`] : [];
