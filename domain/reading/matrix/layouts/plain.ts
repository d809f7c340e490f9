import { assignColumns } from '../columns.js';
import { decoyTest } from '../decoys.js';
import type { Headed } from '../header.js';
import { chooseMeasure } from '../measures.js';
import type { Hints, Structure } from '../structure.js';

/** A table of identifiers, annotation and samples. */
export function plain(table: Headed, hints: Hints, described?: number[]): Structure {
  const structure = assignColumns(table, hints, described);
  const { samples, notes } = chooseMeasure(structure.samples, hints);
  const leaveOut = decoyTest(structure.header, structure.idColumn);
  return { ...structure, kind: 'matrix', samples, leaveOut, notes: [...structure.notes, ...notes] };
}
