import { counted } from '../results/phrases.js';
import { clip, listed as joined } from '../text/format.js';
import type { Choice, Inspection, ReadingChoices } from './inspection.js';

type Verdict = Pick<Inspection, 'outcome' | 'message' | 'choices' | 'limit'>;
type Option = keyof ReadingChoices | 'type' | 'factor';

/** Stops a reading. It quotes the user's file, so the readers turn it into an `Inspection` and never let it escape. */
export class ReadingProblem extends Error {
  constructor(readonly verdict: Verdict) {
    super(verdict.message);
  }
}

export const flag = (option: string): string => `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** A cell of the file, which can be of any length. */
export const quoted = (text: string): string => `"${clip(text, 80)}"`;

export const listed = (cells: string[], most?: number): string => joined(cells.map(quoted), most);

export const refusal = (message: string): ReadingProblem =>
  new ReadingProblem({ outcome: 'refuse', message, choices: [] });

export const overLimit = (message: string): ReadingProblem =>
  new ReadingProblem({ outcome: 'refuse', message, choices: [], limit: true });

export const tooLarge = (bytes: number): ReadingProblem =>
  overLimit(
    `The content is larger than the limit of ${counted(bytes, 'byte')} after decompression (REACTOME_FLOW_MAX_MATRIX_MB).`,
  );

export function question(doubt: string, offers: Partial<Record<Option, string[]>>): ReadingProblem {
  const choices: Choice[] = Object.entries(offers).map(([option, values]) => ({ option, values }));
  const ways = choices.map(({ option, values }) => `${flag(option)} (${listed(values)})`).join(' or ');
  return new ReadingProblem({ outcome: 'needs-choice', message: `${doubt} Settle it with ${ways}.`, choices });
}
