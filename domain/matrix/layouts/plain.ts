import { assignColumns } from '../columns.js';
import type { Headed } from '../header.js';
import type { Hints, Plan, SampleColumn } from '../plan.js';
import { listed, question } from '../problem.js';

const MEASURE = '(?:(?:raw|read|expected|norm|normali[sz]ed)[ ._]?)?counts?|fpkm|rpkm|tpm|cpm';
const MEASURED = new RegExp(`^(${MEASURE})[ ._:-]+|[ ._:(-]+(${MEASURE})\\)?$`, 'i');

function measureOf({ name }: SampleColumn): string | undefined {
  const found = MEASURED.exec(name);
  return (found?.[1] ?? found?.[2])?.toLowerCase();
}

/** A table of identifiers, annotation and samples. Sequencing firms often give each sample a count and an FPKM. */
export function plain(table: Headed, hints: Hints): Plan {
  const plan = { kind: 'matrix', ...assignColumns(table, hints) };
  const measures = [...new Set(plan.samples.flatMap((sample) => measureOf(sample) ?? []))];
  if (measures.length < 2) return plan;
  const measure = hints.measure?.toLowerCase() ?? '';
  if (!measures.includes(measure)) {
    throw question('The file has several measures for each sample.', { measure: measures });
  }
  const others = plan.samples.filter((sample) => measureOf(sample) !== measure).map(({ name }) => name);
  return {
    ...plan,
    samples: plan.samples
      .filter((sample) => measureOf(sample) === measure)
      .map(({ column, name }) => ({ column, name: name.replace(MEASURED, '') })),
    notes: [...plan.notes, `The samples are the ${measure} columns. Set aside: ${listed(others, 200)}.`],
  };
}
