import { clean, range } from '../rows.js';
import type { Structure } from './structure.js';
import { oneOf } from './vocabulary.js';

/** Perseus writes "C: " before these names. */
const isFlag = oneOf('c?(?:reverse|(?:potential)?contaminant|onlyidentifiedbysite)');

/** MaxQuant's marks on rows that are not the sample's proteins. They outlast any trimming or renaming of its table. */
export function decoyTest(header: string[], idColumn: number): Structure['leaveOut'] {
  const flags = range(header.length).filter((column) => isFlag(header[column] ?? ''));
  return ({ cells }) =>
    flags.some((column) => clean(cells[column]) === '+') || /^\s*(?:REV|CON)__/.test(cells[idColumn] ?? '')
      ? 'reverse hits, contaminants or only identified by site'
      : undefined;
}
