import { assignColumns } from '../columns.js';
import { decoyTest } from '../decoys.js';
import type { Headed } from '../header.js';
import { chooseMeasure } from '../measures.js';
import type { Hints, Plan } from '../plan.js';

/** A table of identifiers, annotation and samples. */
export function plain(table: Headed, hints: Hints, described?: number[]): Plan {
  const plan = assignColumns(table, hints, described);
  const { samples, notes } = chooseMeasure(plan.samples, hints);
  const leaveOut = decoyTest(plan.header, plan.idColumn);
  return { ...plan, kind: 'matrix', samples, leaveOut, notes: [...plan.notes, ...notes] };
}
