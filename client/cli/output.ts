import { AsyncLocalStorage } from 'node:async_hooks';
import { terminalText } from '../../domain/text/escaping.js';

export const EXIT = { success: 0, unsuccessful: 1, badInput: 2, unreachable: 3, interrupted: 130 } as const;

/** What a command has to show: one JSON value, or the same for a person. */
export interface Output {
  json: unknown;
  text: string;
  exit?: number;
}

export type Streams = Record<'stdout' | 'stderr', NodeJS.WritableStream & { isTTY?: boolean }>;

/** Where the running command writes. */
export const streams = new AsyncLocalStorage<Streams>();
export const terminal = (): Streams => streams.getStore() ?? process;

/** Progress and warnings. They go to stderr, so that stdout is the answer alone. */
export const say = (news: string): void => void terminal().stderr.write(`${terminalText(news)}\n`);

export function print({ json, text }: Output, asJson: boolean): void {
  const { stdout } = terminal();
  if (asJson) stdout.write(`${JSON.stringify(json, null, stdout.isTTY ? 2 : undefined)}\n`);
  else if (text !== '') stdout.write(`${terminalText(text)}\n`);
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
