import { codeOf } from '../../domain/errors.js';

const LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export type Level = (typeof LEVELS)[number];

/** All that a line can hold. There is no place for a URL, a header, a body or an error's message. */
export interface LogFields {
  method?: string;
  /** The route's pattern. */
  route?: string;
  status?: number;
  ms?: number;
  code?: string;
  runId?: string;
  batchId?: string;
  kind?: string;
  at?: string;
}

export type Log = (level: Level, message: string, fields?: LogFields) => void;

/** JSON lines on stderr, shaped like the worker's. */
export const createLog =
  (least: Level = 'info'): Log =>
  (level, message, fields) => {
    if (LEVELS.indexOf(level) < LEVELS.indexOf(least)) return;
    process.stderr.write(`${JSON.stringify({ time: new Date().toISOString(), level, message, ...fields })}\n`);
  };

/** What kind of error it was, and where it was thrown. */
export function traceOf(error: unknown): Pick<LogFields, 'kind' | 'at'> {
  if (!(error instanceof Error)) return {};
  const frames = error.stack?.split(error.message).at(-1);
  return { kind: codeOf(error) ?? error.name, at: frames?.match(/[\w.-]+\.js:\d+/)?.[0] };
}
