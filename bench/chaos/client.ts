import { FlowError, type ReactomeFlow, type RunRequest } from '../../client/index.js';
import type { Choices, Files } from './inputs.js';

export type Data = { accession: string } | Files;

export interface ToolReply {
  outcome: string;
  model: string;
  user: { links: { url: string }[] };
}

/** An answer that asking again would not change. */
export class Refused extends Error {}

/** One user's way into the product. Every call may be repeated. */
export interface Door {
  start(data: Data, choices: Choices, key: string): Promise<string>;
  startBatch(data: Data, rows: Choices[], key: string): Promise<string>;
  status(runId: string): Promise<unknown>;
  wait(kind: 'run' | 'batch', id: string): Promise<unknown>;
  cancel(kind: 'run' | 'batch', id: string): Promise<unknown>;
  views(runId: string): Promise<{ model: unknown; user: unknown }>;
  callTool(name: string, args: object): Promise<ToolReply>;
}

export const isFinal = (error: unknown): boolean =>
  error instanceof Refused || (error instanceof FlowError && !['unreachable', 'store', 'service'].includes(error.code));

export function libraryDoor(flow: ReactomeFlow, signal: AbortSignal): Door {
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
