import { counted, listed, question, refusal } from '../matrix/problem.js';
import type { ReadingChoices } from '../matrix/reading.js';
import type { Row } from '../matrix/rows.js';

const textOf = (row: Row | undefined): string => row?.cells.join(' ').trim() ?? '';

export const isCls = ([first, second]: Row[]): boolean =>
  textOf(first) === '#numeric' || (/^\d+ +\d+ +1$/.test(textOf(first)) && textOf(second).startsWith('#'));

/** The group of each column of the matrix. A CLS file names no samples, so it goes by position. */
export function readCls(rows: Row[], { clsLabels }: ReadingChoices): string[] {
  const [sizes = [], classes = [], ...more] = rows.map((row) => textOf(row).replace(/^# */, '').split(/ +/));
  if (sizes[0] === 'numeric') throw refusal('This CLS file holds a continuous phenotype; the analysis needs groups.');
  const labels = more.flat();
  const used = [...new Set(labels)];
  const [sampleCount = 0, classCount = 0] = sizes.map(Number);
  if (labels.length !== sampleCount || classes.length !== classCount || used.length > classCount) {
    throw refusal(
      `Line 1 of the CLS file announces ${counted(sampleCount, 'sample')} in ${counted(classCount, 'group')}, but it ` +
        `names ${counted(classes.length, 'group')} and has ${counted(labels.length, 'label')} (${listed(used)}).`,
    );
  }
  if (used.every((label) => classes.includes(label))) return labels;

  // GenePattern reads a number as an index into the names; GSEA gives the first name to whichever label comes first.
  const base = used.includes('0') ? 0 : 1;
  const byIndex = labels.flatMap((label) => classes[Number(label) - base] ?? []);
  const byAppearance = labels.flatMap((label) => classes[used.indexOf(label)] ?? []);
  if (byIndex.length < labels.length) {
    const crossed = used.some((label, at) => classes.some((name, other) => other !== at && sameWord(name, label)));
    if (!crossed || clsLabels === 'appearance') return byAppearance;
    throw refusal(`The labels of the CLS file (${listed(used)}) do not follow its class names (${listed(classes)}).`);
  }
  if (clsLabels) return clsLabels === 'index' ? byIndex : byAppearance;
  if (byIndex.every((group, at) => group === byAppearance[at])) return byIndex;
  throw question(
    `The first samples of the CLS file are ${listed(byIndex.slice(0, 1))} if its labels are indexes into the class ` +
      `names, and ${listed(byAppearance.slice(0, 1))} if the names follow the labels' order of appearance.`,
    { clsLabels: ['index', 'appearance'] },
  );
}

const sameWord = (name: string, label: string): boolean => name.toLowerCase().startsWith(label.toLowerCase());
