import { refusal } from '../../problem.js';
import { range } from '../../rows.js';
import { headedAt } from '../header.js';
import type { Layout } from '../structure.js';
import { plain } from './plain.js';

/** What --extraAttributes adds. Some are numbers, or NA throughout. */
const GTF_ATTRIBUTE = /^(?:(?:gene|transcript|exon|havana)_[a-z_]+|level|tag|product|db_?xref|gbkey)$/i;

export const featureCounts: Layout = ({ head }, hints) => {
  if (head[0]?.cells[0] === 'Status' && head[1]?.cells[0] === 'Assigned') {
    throw refusal('This is the summary that featureCounts writes. The counts are in the file without ".summary".');
  }
  const at = head.findIndex(({ cells }) => /^geneid chr start end strand length$/i.test(cells.slice(0, 6).join(' ')));
  if (at < 0) return undefined;
  const table = headedAt(head, at, hints);
  const attributes = range(table.header.length).filter((column) => GTF_ATTRIBUTE.test(table.header[column] ?? ''));
  return { ...plain(table, hints, attributes), kind: 'featureCounts', type: 'rnaseq_counts' };
};
