import { FlowError, type ReactomeFlow, type RunRequest } from '../../client/index.js';
import type { Choices, Files } from './inputs.js';

export type Data = { accession: string } | Files;

/** An error that a retry would not change. */
export class Refused extends Error {}

/** One user's client, for the library or the gateway. Every call is idempotent. */
export interface ApiClient {
  start(data: Data, choices: Choices, key: string): Promise<string>;
  startBatch(data: Data, rows: Choices[], key: string): Promise<string>;
  status(runId: string): Promise<unknown>;
  wait(kind: 'run' | 'batch', id: string): Promise<unknown>;
  cancel(kind: 'run' | 'batch', id: string): Promise<unknown>;
  views(runId: string): Promise<{ model: unknown; user: unknown }>;
  callTool(name: string, args: object): Promise<{ outcome: string; model: string; user: { links: { url: string }[] } }>;
}

export const isFinal = (error: unknown): boolean =>
  error instanceof Refused || (error instanceof FlowError && !['unreachable', 'store', 'service'].includes(error.code));

export function libraryClient(flow: ReactomeFlow, signal: AbortSignal): ApiClient {
  const request = (data: Data, choices: Choices): RunRequest => ({ ...data, ...choices });
  return {
    start: async (data, choices, idempotencyKey) => (await flow.start(request(data, choices), { idempotencyKey })).id,
    async startBatch(data, rows, idempotencyKey) {
      const requests = rows.map((choices) => ({ request: request(data, choices), label: choices.name }));
      return (await flow.startBatch(requests, { idempotencyKey, signal })).id;
    },
    status: (runId) => flow.run(runId).status(),
    wait: (kind, id) => flow[kind](id).wait({ signal }),
    cancel: (kind, id) => flow[kind](id).cancel(),
    async views(runId) {
      const result = await flow.run(runId).result();
      return { model: result.forModel(), user: result.forUser() };
    },
    callTool: (name, args) => flow.callTool(name, args),
  };
}
