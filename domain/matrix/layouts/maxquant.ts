import { counted } from '../../phrases.js';
import { chosenColumns } from '../columns.js';
import { headedAt } from '../header.js';
import type { Layout, SampleColumn } from '../plan.js';
import { question, quoted } from '../problem.js';
import { clean, range } from '../rows.js';
import { oneOf } from '../vocabulary.js';

/** The prefixes of per-sample columns, best first. R writes their spaces as dots. */
const MEASURES = {
  lfq: /^LFQ[ ._]intensity[ ._]/i,
  'reporter-corrected': /^Reporter[ ._]intensity[ ._]corrected[ ._]/i,
  reporter: /^Reporter[ ._]intensity[ ._](?=\d)/i,
  intensity: /^Intensity[ ._]/i,
  ibaq: /^iBAQ[ ._](?!peptides$)/i,
  'ms-ms-count': /^MS.MS[ ._]count[ ._]/i,
};

const isProteinIds = oneOf('(?:majority)?proteinids');
const isFlag = oneOf('reverse', '(?:potential)?contaminant', 'onlyidentifiedbysite');

function columnsWith(prefix: RegExp, header: string[]): SampleColumn[] {
  const columns = header.flatMap((name, column) =>
    prefix.test(name) ? { column, name: name.replace(prefix, '') } : [],
  );
  // With labels, MaxQuant adds each channel's total over all experiments: "1" beside "1 first" and "1 second".
  const isTotal = ({ name }: SampleColumn): boolean =>
    /^(?:\d+|[LMH])$/.test(name) && columns.some((other) => other.name.startsWith(`${name} `));
  return columns.filter((column) => !isTotal(column));
}

export const maxQuant: Layout = ({ head }, hints) => {
  const at = head.findIndex(({ cells }, index) => index < 20 && cells.some(isProteinIds));
  if (at < 0) return undefined;
  const { header, body, notes } = headedAt(head, at, hints);
  const ignored = chosenColumns(header, 'ignoreColumns', hints.ignoreColumns);
  const offered = Object.entries(MEASURES)
    .map(([measure, prefix]) => ({ measure, samples: columnsWith(prefix, header) }))
    .filter(({ samples }) => samples.length > 0);
  const chosen = offered.find(({ measure }) => measure === hints.measure?.toLowerCase());
  const used = chosen ?? offered[0];
  if (!used) return undefined;

  const intensities = offered.filter(({ measure }) => measure !== 'ms-ms-count');
  const isOpen = !chosen && (intensities.length > 1 || hints.measure !== undefined);
  const isIntensity = intensities.includes(used);
  const samples = used.samples.filter(({ column }) => !ignored.includes(column));
  const proteins = header.findIndex(isProteinIds);
  const [idColumn = proteins] = chosenColumns(header, 'idColumn', hints.idColumn ? [hints.idColumn] : []);
  const flags = range(header.length).filter((column) => isFlag(header[column] ?? ''));
  return {
    kind: 'MaxQuant proteinGroups',
    header,
    body,
    idColumn,
    samples,
    type: isIntensity ? 'proteomics_int' : 'proteomics_sc',
    zeroIsMissing: isIntensity,
    notes: [
      ...notes,
      `The samples are the ${used.measure} columns; ${counted(header.length - samples.length - 1, 'other column')} set aside.`,
      `Each protein group goes by the first entry of ${quoted(header[idColumn] ?? '')}.`,
      ...(isIntensity ? ['An intensity of 0 means "not measured" and is treated as missing.'] : []),
    ],
    open: isOpen
      ? question('The file has several measures for each sample.', { measure: offered.map(({ measure }) => measure) })
      : undefined,
    leaveOut: ({ cells }) =>
      flags.some((column) => clean(cells[column]) === '+') || /^(?:REV|CON)__/.test(clean(cells[proteins]))
        ? 'reverse hits, contaminants or only identified by site'
        : undefined,
    identify: (cell) => cell.split(';')[0] ?? cell,
  };
};
