import type { FastifyServerOptions } from 'fastify';
import { z } from 'zod';
import { codeOf } from '../../domain/errors.js';

/** Where an error came from: its code or class, and its file and line. */
export const trace = z.object({ kind: z.string(), at: z.string() }).partial();
export type Trace = z.infer<typeof trace>;

const [text, number] = [z.string().optional(), z.number().optional()];
/** The allow-list. `route` is the pattern, not the URL. */
const fields = trace.extend({
  method: text,
  route: text,
  status: number,
  ms: number,
  code: text,
  runId: text,
  batchId: text,
});
export type LogFields = z.infer<typeof fields>;

const ownCall = z.tuple([fields, z.enum(['Gateway listening', 'Gateway stopped', 'Request answered', 'Caller left'])]);

/** JSON lines on stderr, like the worker's. Fastify's own calls quote URLs and errors, so they are dropped. */
export const loggerOptions = (level = 'info'): FastifyServerOptions['logger'] => ({
  level,
  stream: process.stderr,
  base: null,
  messageKey: 'message',
  timestamp: () => `,"time":"${new Date().toISOString()}"`,
  formatters: { level: (level) => ({ level }) },
  hooks: {
    logMethod(args, write) {
      const allowed = ownCall.safeParse(args).data;
      if (allowed) write.apply(this, allowed);
    },
  },
});

export function traceOf(error: unknown): Trace {
  if (!(error instanceof Error)) return {};
  const frames = error.stack?.split(error.message).at(-1);
  return { kind: codeOf(error) ?? error.name, at: frames?.match(/[\w.-]+\.js:\d+/)?.[0] };
}
