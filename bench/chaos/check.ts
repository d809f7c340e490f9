import type { Evidence } from './evidence.js';
import { admission } from './rules/admission.js';
import { casesIn, type Rule } from './rules/cases.js';
import { orphans } from './rules/orphans.js';
import { outcomes } from './rules/outcomes.js';
import { privacy } from './rules/privacy.js';
import { results } from './rules/results.js';
import { submissions } from './rules/submissions.js';
import { tools } from './rules/tools.js';

/** No process exits unexpectedly, and every workflow replays. */
const crashes: Rule = (evidence) => [
  ...evidence.crashes.map((crash) => `${crash}.`),
  ...evidence.histories
    .filter(({ brokenTasks }) => brokenTasks > 0)
    .map(({ workflowId }) => `The code of ${workflowId} threw, or did not replay.`),
];

const RULES = { outcomes, results, submissions, admission, privacy, orphans, tools, crashes };

export interface Violation {
  rule: string;
  message: string;
}

/** Checks a round against every rule, from its evidence alone. */
export function check(evidence: Evidence): Violation[] {
  const cases = casesIn(evidence);
  return Object.entries(RULES).flatMap(([rule, violationsOf]) =>
    violationsOf(evidence, cases).map((message) => ({ rule, message })),
  );
}
