import type { Layout } from '../structure.js';
import { plain } from './plain.js';

/** The names follow `#NAME`, and each factor has a line that begins with `#CLASS` or `#CLASS:name`. */
export const networkAnalyst: Layout = ({ head: [names, ...rows] }, hints) => {
  if (!names || !/^#NAMES?$/i.test(names.cells[0] ?? '')) return undefined;
  const classes = rows.filter(({ cells }) => /^#CLASS\b/i.test(cells[0] ?? ''));
  if (classes.length === 0) return undefined;
  const body = rows.filter((row) => !classes.includes(row));
  return {
    ...plain({ header: names.cells, body, notes: [] }, hints),
    kind: 'NetworkAnalyst table',
    factors: classes.map(({ cells }) => ({ name: cells[0]?.replace(/^#CLASS\W*/i, '') || 'class', values: cells })),
  };
};
