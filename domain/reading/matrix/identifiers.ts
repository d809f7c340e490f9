import { counted } from '../../text/format.js';
import { share } from '../rows.js';
import { NoteCounter } from './note-counter.js';

/** The service cuts identifiers here, which can make two of them equal. */
const LONGEST_ID = 30;

const MONTH = '(?:jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])';
const DATE = new RegExp(
  `^(?:\\d{1,2}(?:[-/ ]|\\. ?)${MONTH}[a-z]{0,6}\\.?(?:[-/ ]\\d{2,4})?|${MONTH}[-/ ]\\d{2}|` +
    '\\d{4}[-/]\\d\\d?[-/]\\d\\d?(?:[ T][\\d:]+)?|\\d\\d?[./]\\d\\d?[./]\\d{2,4})$',
  'i',
);
/** Days since 1900, which is what a date becomes when its format is lost. */
const DATE_SERIAL = /^(?:3[6-9]|4\d)\d{3}$/;

/** Each rule: what it matches, what that becomes, and what the user is told. */
const REWRITES: [RegExp, string, string][] = [
  [/^([^;,]+?) ?(?:[;,]|\/\/\/).*$/, '$1', 'cut to the first entry of a list'],
  [/^(?:sp|tr)\|([^|]+)\|.*$/, '$1', 'cut to the accession'],
  [/^(?:gene:|[^|]+\|)(ENS[A-Z]*\d{6,}(?:\.\d+)?)$/, '$1', 'cut to the accession'],
  [/^(ENS[A-Z]*\d{6,})\.\d+/, '$1', 'stripped of the Ensembl version'],
  [/^(ENS[A-Z]*\d{6,})[|_: ](?!PAR_Y$).*$/, '$1', 'cut to the accession'],
  [/^(\w[\w.-]*)(?:\|\d+| \(\d+\))$/, '$1', 'cut to the symbol'],
  [/^(\d+)\.0$/, '$1', 'stripped of a ".0"'],
  [/[\s;,#\\"]/g, '_', 'given "_" for a character that the service forbids, and unlikely to be recognised'],
];

/** The identifiers as they are sent, in the same order. Only those that name the same thing end up equal. */
export function normaliseIds(written: string[]): { ids: string[]; notes: string[] } {
  const changes = new NoteCounter();
  const areSymbols = share(written, (id) => /^\d+$/.test(id)) < 0.1;
  const cut = new Map<string, string>();
  const ids = written.map((original) => {
    if (DATE.test(original) || (areSymbols && DATE_SERIAL.test(original))) {
      changes.add(
        'that Excel seems to have turned into dates, as it does with MARCH1 or SEPT2; the service will not recognise them',
        original,
      );
    }
    let id = original;
    for (const [pattern, replacement, change] of /^\w+$/.test(id) && !id.includes('_') ? [] : REWRITES) {
      const rewritten = id.replace(pattern, replacement);
      if (rewritten !== id) changes.add(change, original);
      id = rewritten;
    }
    if (id.length <= LONGEST_ID) return id;
    changes.add(`cut to the service's ${LONGEST_ID} characters and numbered, and unlikely to be recognised`, original);
    const suffix = `~${cut.size + 1}`;
    const short = cut.get(id) ?? id.slice(0, LONGEST_ID - suffix.length).replace(/\p{Cs}$/u, '') + suffix;
    cut.set(id, short);
    return short;
  });
  const notes = changes.notes((change, count, examples) => `${counted(count, 'identifier')} ${change}: ${examples}.`);
  return { ids, notes };
}
