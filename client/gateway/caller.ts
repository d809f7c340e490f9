import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { FastifyBaseLogger, FastifyInstance } from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import type { ReactomeFlow } from '../index.js';
import type { LogFields } from './log.js';

/** Who is asking. It is the routes' only way to the library, so none of them can act as the operator. */
export interface Caller {
  owner: string;
  /** Sees this owner's work alone. */
  flow: ReactomeFlow;
  /** Aborted when the connection closes. */
  left: AbortSignal;
  /** The same, and also when the gateway begins to stop: for waits that have no end of their own. */
  signal: AbortSignal;
}

declare module 'fastify' {
  interface FastifyRequest {
    caller: Caller;
    /** What this request's line in the log says besides its route and status. */
    noted: LogFields;
  }
}

export type App = FastifyInstance<Server, IncomingMessage, ServerResponse, FastifyBaseLogger, ZodTypeProvider>;
