import { question, quotedCells } from '../problem.js';
import type { Hints, SampleColumn } from './structure.js';

const MEASURE = [
  '(?:(?:raw|read|expected|norm|normali[sz]ed|(?:(?:unique|total)[ ._])?spectral)[ ._]?)?counts?',
  '(?:log2?[ ._]?)?(?:fpkm|rpkm|tpm|cpm)',
  '(?:(?:(?:unique|total)[ ._])?(?:max)?lfq[ ._])?intensity',
  'raw|norm|normali[sz]ed|vst|rlog|tmm|abundance|length|cov(?=\\.)|ibaq',
  'unstranded|stranded[ ._]?(?:first|second)|fwd|rev',
].join('|');
/** R and pandas end the names with x and y when they merge two tables of the same samples. */
const MEASURED = new RegExp(`^(${MEASURE})[ ._:-]+|[ ._:(-]+(${MEASURE}|(?<=\\d[._])[xy])\\)?$`, 'i');
/** Stands for the columns that carry a sample's name and nothing else. */
const UNMARKED = 'unmarked';

export const withoutMeasure = (name: string): string => name.replace(MEASURED, '');

function measuresOf(names: string[]): (string | undefined)[] {
  const marks = names.map((name) => MEASURED.exec(name)).map((found) => (found?.[1] ?? found?.[2])?.toLowerCase());
  const marked = new Set(names.filter((_, at) => marks[at]).map(withoutMeasure));
  return names.map((name, at) => marks[at] ?? (marked.has(name) ? UNMARKED : undefined));
}

/** Sequencing firms and pipelines often give each sample several columns, such as a count and an FPKM. */
export function chooseMeasure(columns: SampleColumn[], hints: Hints): { samples: SampleColumn[]; notes: string[] } {
  const names = columns.map(({ name }) => name);
  const measures = measuresOf(names);
  const offered = [...new Set(measures.filter((measure) => measure !== undefined))];
  const wanted = hints.measure?.toLowerCase() ?? '';
  // "Norm_1" and "RAW_1" can be two samples.
  const areAllGrouped = names.length === hints.sampleCount || names.every((name) => hints.expected?.has(name));
  const areAllSamples = wanted === 'all' || (!wanted && areAllGrouped);
  if (offered.length < 2 || areAllSamples) return { samples: columns, notes: [] };
  if (!offered.includes(wanted)) {
    throw question('The file has several measures for each sample ("all" makes each column a sample).', {
      measure: [...offered, 'all'],
    });
  }
  const others = names.filter((_, at) => measures[at] !== wanted);
  return {
    samples: columns
      .filter((_, at) => measures[at] === wanted)
      .map(({ column, name }) => ({ column, name: withoutMeasure(name) })),
    notes: [`The samples are the ${wanted} columns. Set aside: ${quotedCells(others, 200)}.`],
  };
}
