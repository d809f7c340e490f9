import { terminalText } from '../../domain/text/escaping.js';

export const EXIT = { success: 0, unsuccessful: 1, badInput: 2, unreachable: 3, interrupted: 130 } as const;

/** What a command has to show: one JSON value, or the same for a person. */
export interface Output {
  json: unknown;
  text: string;
  exit?: number;
}

/** Progress and warnings. They go to stderr, so that stdout is the answer alone. */
export const say = (news: string): void => void process.stderr.write(`${terminalText(news)}\n`);

export function print({ json, text }: Output, asJson: boolean): void {
  if (asJson) process.stdout.write(`${JSON.stringify(json, null, process.stdout.isTTY ? 2 : undefined)}\n`);
  else if (text !== '') process.stdout.write(`${terminalText(text)}\n`);
}

type Cell = string | number | null | undefined;

export function aligned(rows: Cell[][], indent = ''): string {
  const texts = rows.map((row) => row.map((cell) => String(cell ?? '').replace(/\s+/g, ' ')));
  const widths = (texts[0] ?? []).map((_, at) => texts.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  return texts
    .map((row) => (indent + row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ')).trimEnd())
    .join('\n');
}

type Part = string | false | null | undefined;

export const lines = (...parts: Part[]): string => parts.filter(Boolean).join('\n');
export const paragraphs = (...parts: Part[]): string => parts.filter(Boolean).join('\n\n');
