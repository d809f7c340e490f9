import { times } from '../random.js';
import type { ReceiptRisk } from '../evidence.js';
import { eachRun, type Case, type Rule } from './cases.js';

const MOST_ATTEMPTS = 2;

const hit = (doubts: ReceiptRisk[], { visit }: Case, attempt: number): boolean =>
  doubts.some(({ open }) => open.some((one) => one.runId === visit?.runId && one.attempt === attempt));

const submittedOnce = eachRun((one, { doubts }) => {
  const { jobs, stored, ending } = one;
  const { analysisId, unconfirmed = 0 } = stored?.receipt ?? {};
  const [first, second] = jobs;
  if (jobs.length > MOST_ATTEMPTS) return `was submitted ${jobs.length} times`;
  if (first && second) {
    if (first.id === analysisId) return 'was submitted again though its first receipt was in the store';
    const kills = doubts.filter(({ cause }) => cause === 'kill');
    if (!first.replySpoiled && !hit(kills, one, 1)) return 'was submitted again though no receipt was lost';
  }
  if (ending === undefined) return undefined;

  if (analysisId !== undefined && !jobs.some(({ id }) => id === analysisId)) return "holds another run's receipt";
  const unreceipted = jobs.filter(({ id }) => id !== analysisId).length;
  if (unreceipted > unconfirmed) return `made ${unreceipted} jobs without a receipt, and counts ${unconfirmed}`;
  if (ending === 'submission_unconfirmed' && (unconfirmed < MOST_ATTEMPTS || analysisId !== undefined))
    return 'gave up on its submission with a try left, or a receipt in hand';

  // Nothing follows a cancelled run's last attempt, so it needs no cause.
  const followed = ending === 'cancelled' && analysisId === undefined ? unconfirmed - 1 : unconfirmed;
  const unexplained = times(followed, (index) => index + 1).find((attempt) => !hit(doubts, one, attempt));
  return unexplained === undefined ? undefined : `wrote off attempt ${unexplained}, which met no fault and no kill`;
});

/** One request makes one run, and one run one job, but for a receipt that was lost and is counted. */
export const submissions: Rule = (evidence, cases) => {
  const runIds = new Set(cases.map(({ visit }) => visit?.runId));
  const jobs = new Set(cases.flatMap((one) => one.jobs));
  return [
    ...submittedOnce(evidence, cases),
    ...evidence.stored.filter(({ runId }) => !runIds.has(runId)).map(({ runId }) => `No user was given ${runId}.`),
    ...evidence.jobs.filter((job) => !jobs.has(job)).map(({ name }) => `A job named "${name}" belongs to no run.`),
  ];
};

export const duplicatesIn = (cases: Case[]): number => cases.filter(({ jobs }) => jobs.length > 1).length;
