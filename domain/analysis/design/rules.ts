import { levelsOf, type Factor, type SampleTable } from '../../datasets/samples.js';
import { quoted, tally } from '../../text/format.js';
import { message, option } from '../../text/message.js';
import { badDesign, factorNamed, type Comparison } from './comparison.js';
import { fittable } from './outside-groups.js';
import { independentColumns } from './rank.js';

const SMALLEST_GROUP = 3;
const OTHER_GROUPS = message`Samples in neither group count too; an upload can leave them out with ${option('ignoreColumns')}.`;

function checkGroups({ values }: Factor, { reference, test }: Comparison): void {
  for (const [role, level] of Object.entries({ reference, test })) {
    const size = values.filter((value) => value === level).length;
    if (size < SMALLEST_GROUP) {
      throw badDesign(
        `The ${role} group has ${size} samples; the service needs ${SMALLEST_GROUP}.`,
        `That is "${level}".`,
      );
    }
  }
}

function checkCovariate(covariate: Factor, samples: string[]): void {
  const { name, values } = covariate;
  const unstated = samples.filter((_, index) => !values[index]);
  if (unstated.length > 0)
    throw badDesign('A covariate has missing values.', `"${name}" is empty for ${quoted(unstated)}.`, OTHER_GROUPS);
  if (levelsOf(covariate).length < 2)
    throw badDesign('A covariate is constant.', `"${name}" has one level in the compared groups.`);
  const single = [...tally(values)].filter(([, count]) => count === 1).map(([level]) => level);
  if (single.length > 0) {
    throw badDesign(
      'A level of a covariate has a single sample. The service needs two, and reads numbers as labels.',
      `In "${name}": ${quoted(single)}.`,
      OTHER_GROUPS,
    );
  }
}

function checkPairs(pairs: Factor, groups: Factor, { reference, test }: Comparison): void {
  const broken = levelsOf(pairs).filter((pair) => {
    const members = groups.values.filter((_, index) => pairs.values[index] === pair);
    const counts = [reference, test].map((level) => members.filter((member) => member === level).length);
    return !counts.every((count) => count === 1) && !counts.every((count) => count === 0);
  });
  if (broken.length > 0) {
    throw badDesign(
      'Each pair needs one reference sample and one test sample.',
      `In "${pairs.name}": ${quoted(broken)}.`,
    );
  }
}

const indicators = ({ values }: Factor): number[][] =>
  [...new Set(values)].map((level) => values.map((value) => Number(value === level)));

/** The linear model must have a unique fit and a sample to spare, or the service fails with no reason given. */
function checkEstimable(groups: Factor, covariates: Factor[]): void {
  const model = independentColumns();
  for (const column of indicators(groups)) model.add(column);
  for (const covariate of covariates) {
    const [, ...columns] = indicators(covariate);
    if (columns.every((column) => model.add(column))) continue;
    throw badDesign(
      'A covariate is confounded with the groups or with another covariate.',
      `That is "${covariate.name}".`,
    );
  }
  if (model.rank() >= groups.values.length) throw badDesign('There are too many covariates for so few samples.');
}

/** Holds a comparison to the service's rules, most of which it would report minutes later or never. */
export function checkComparison({ samples, factors }: SampleTable, comparison: Comparison): void {
  const groups = factorNamed(factors, comparison.factor, 'factor');
  checkGroups(groups, comparison);
  const covariates = comparison.covariates.map((name) => factorNamed(factors, name, 'covariate'));
  if (comparison.pairBy !== undefined) {
    const pairs = factorNamed(factors, comparison.pairBy, 'pairing factor');
    checkPairs(pairs, groups, comparison);
    covariates.unshift(pairs);
  }
  const sent = covariates.map((covariate) => fittable(covariate, groups, comparison));
  for (const covariate of sent) checkCovariate(covariate, samples);
  if (sent.length > 0) checkEstimable(groups, sent);
}
