import { assignColumns } from '../columns.js';
import { headedAt } from '../header.js';
import type { Layout } from '../plan.js';

export const featureCounts: Layout = ({ head }, hints) => {
  const at = head.findIndex(({ cells }) => /^geneid chr start end strand length$/i.test(cells.slice(0, 6).join(' ')));
  if (at < 0) return undefined;
  return { kind: 'featureCounts', type: 'rnaseq_counts', ...assignColumns(headedAt(head, at, hints), hints) };
};
