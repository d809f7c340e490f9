import { z } from 'zod';
import type { UnavailableCause } from '../../domain/tools/result.js';

export type FailureCode = Exclude<UnavailableCause, 'temporal_down' | 'no_worker'>;

/**
 * A lookup that could not be made. `message` is in our own words and fit for a model; `detail` (a path, the stderr of
 * a failed start) is for operators. Neither holds a token or a call's arguments.
 */
export class McpFailure extends Error {
  constructor(
    readonly code: FailureCode,
    message: string,
    readonly detail?: string,
  ) {
    super(message);
  }

  get forOperator(): string {
    return this.detail ? `${this.message} ${this.detail}` : this.message;
  }
}

/** A foreign error's message may quote a whole reply, so none is kept. */
export const asFailure = (error: unknown): McpFailure =>
  error instanceof McpFailure ? error : new McpFailure('server_error', 'The MCP client failed unexpectedly.');

const coded = z.object({ code: z.string().regex(/^[A-Z_0-9]{1,60}$/) });
const systemError = z.union([
  coded.transform(({ code }) => code),
  z.object({ cause: coded }).transform(({ cause }) => cause.code),
]);

/** `ENOENT`, `ECONNREFUSED` and the like. */
export const systemCode = (error: unknown): string => systemError.safeParse(error).data ?? 'no error code';
