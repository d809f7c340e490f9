// What the chat message and the report both say, so that they cannot disagree. All of it is plain, unescaped text.
import { SIGNIFICANCE } from './pathways.js';
import type { UserDataset, UserView } from './user-view.js';

export const SANDBOX_WARNING = 'The offline sandbox made up these numbers. They say nothing about biology.';
export const NO_LINK = 'There is no Pathway Browser link for this run.';

export const formatCount = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Three significant digits, or as many as it takes for a significant value to look it. */
export function formatProbability(value: number | null): string {
  if (value === null) return 'NA';
  const rounded = Number(value.toPrecision(3));
  if (value < SIGNIFICANCE && rounded >= SIGNIFICANCE) return String(value);
  return rounded > 0 && rounded < 0.001 ? rounded.toExponential() : String(rounded);
}

/** PADOG fills the service's FDR column with raw p-values. */
export const fdrLabel = ({ fdrAdjusted }: UserDataset): string => (fdrAdjusted ? 'FDR' : 'FDR (unadjusted)');

export const headline = ({ name, comparison }: UserDataset): string =>
  comparison ? `${name}: ${comparison.test} compared with ${comparison.reference}` : `${name}: scores for each sample`;

export const methodAndRelease = ({ method, release }: UserView): string =>
  [method, release && `Reactome release ${release}`].filter(Boolean).join(', ');

/** The counts in a sentence. One that is not known never reads as zero. */
export function countsSentence(dataset: UserDataset): string {
  const { pathwayCount, significantCount, countsAreExact, comparison, samples, top } = dataset;
  if (pathwayCount === null || (!countsAreExact && pathwayCount === 0)) {
    return 'The pathway table could not be read in full, so the counts are not known.';
  }
  const pathways = counted(pathwayCount, 'pathway');
  const total = countsAreExact ? pathways : `the ${pathways} that could be read`;
  const rest = countsAreExact ? '' : ' The full counts are not known.';
  if (!comparison)
    return `Scores of ${total} in ${counted(samples.length, 'sample')}, with no significance test.${rest}`;
  if (significantCount === null || (top.length > 0 && top.every(({ fdr }) => fdr === null))) {
    return `The service gave no FDR for ${total}, so it is not known how many are significant.${rest}`;
  }
  const verb = significantCount === 1 ? 'has' : 'have';
  return `${formatCount(significantCount)} of ${total} ${verb} ${fdrLabel(dataset)} below ${SIGNIFICANCE}.${rest}`;
}

const endings = new Map([
  ['complete', 'The pathway analysis is complete'],
  ['no_result', 'The pathway analysis gave no result'],
  ['rejected', 'The pathway analysis was not started'],
  ['failed', 'The pathway analysis failed'],
  ['timed_out', 'The pathway analysis timed out'],
  ['cancelled', 'The pathway analysis was cancelled'],
]);

export const ending = ({ outcome }: UserView): string => endings.get(outcome) ?? `The analysis ended as ${outcome}`;

/** Why a run was unsuccessful and what to do, a paragraph each. */
export const explanation = ({ message, reason, serviceMessage, retryable }: UserView): string[] =>
  [
    message ?? (reason && `Reason: ${reason}`),
    serviceMessage && `The service said: ${serviceMessage}`,
    retryable && 'Running it again may work.',
  ].filter((paragraph): paragraph is string => Boolean(paragraph));
