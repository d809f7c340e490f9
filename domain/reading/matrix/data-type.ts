import type { DataType } from '../../datasets/samples.js';
import { message, option } from '../../text/message.js';
import type { ReadingChoices } from '../inspection.js';
import { question, refusal } from '../problem.js';
import { share } from '../rows.js';
import { LOG2_CEILING } from './collect.js';
import type { Matrix } from './read-matrix.js';
import { isProbeId, isUniprotId } from './vocabulary.js';

export const isCounts = (type: DataType): boolean => ['rnaseq_counts', 'proteomics_sc', 'ribo_rna_seq'].includes(type);

export function suggestType({ type, ids, facts, columnSums }: Matrix): DataType {
  if (type && !(isCounts(type) && facts.fractions > 0 && facts.max <= LOG2_CEILING)) return type;
  const some = ids.slice(0, 1000);
  const isWhole = facts.fractions === 0;
  if (share(some, isUniprotId) > 0.5) return isWhole && facts.max < 10_000 ? 'proteomics_sc' : 'proteomics_int';
  if (share(some, isProbeId) > 0.5) return 'microarray_norm';
  if (isWhole) return facts.max < 1e9 ? 'rnaseq_counts' : 'proteomics_int';
  // Estimated counts have fractions, but unlike normalised values they are often whole as well.
  const areOftenWhole = facts.fractions < 0.9 * (facts.present - facts.zeros);
  const arePerMillion = columnSums.every((sum) => Math.abs(sum - 1e6) < 1e4);
  const areEstimates = areOftenWhole && facts.max > 1000 && !arePerMillion && !facts.firstNegative;
  return areEstimates ? 'rnaseq_counts' : 'rnaseq_norm';
}

export const isPlainlyCounts = (matrix: Matrix): boolean =>
  matrix.facts.fractions === 0 && suggestType(matrix) === 'rnaseq_counts';

/** Whether the values must be log2-transformed to be of this type. Undefined if they do not show it. */
export function needsLog2({ facts }: Matrix, type: DataType, choice: ReadingChoices['transform']): boolean | undefined {
  if (isCounts(type) && choice === 'log2') {
    throw refusal(message`Counts are sent as they are: ${option('transform')} log2 does not go with the type ${type}.`);
  }
  if (isCounts(type)) return false;
  if (choice) return choice === 'log2';
  if (facts.max <= LOG2_CEILING) return false;
  const isLinear = facts.max > 100 && !facts.firstNegative && facts.aboveLog2Ceiling > facts.present / 500;
  return isLinear || undefined;
}

export function checkScale(matrix: Matrix, type: DataType, choice: ReadingChoices['transform']): void {
  if (needsLog2(matrix, type, choice) !== undefined) return;
  throw question(`The values, which reach ${matrix.facts.max}, may or may not be on a log2 scale already.`, {
    transform: ['log2', 'none'],
  });
}
