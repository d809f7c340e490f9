import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { type RpcReply, replyFaults, textReply } from './faults.js';
import type { Journal } from './journal.js';
import { type Arguments, newToken, tools } from './tools.js';

export const RpcMessage = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string(),
  params: z
    .object({
      name: z.string().optional(),
      arguments: z.record(z.string(), z.unknown()).optional(),
      cursor: z.string().optional(),
      protocolVersion: z.string().optional(),
      requestId: z.unknown().optional(),
    })
    .default({}),
});
export type RpcMessage = z.infer<typeof RpcMessage>;

export interface ServerOptions {
  faults: string[];
  /** Tools to leave out. */
  without: string[];
  pageSize: number;
  journal: Journal;
}

const HANG_MS = 15 * 60_000;

/** The protocol, written by hand so that it can be broken on purpose. */
export class SandboxServer {
  readonly #onCancel = new Map<unknown, () => void>();

  constructor(private readonly options: ServerOptions) {
    options.journal.write('start', { variables: Object.keys(process.env) });
    if (this.#has('die-at-start')) {
      writeSync(2, 'Error: the sandbox was told to die at start\n');
      process.exit(1);
    }
  }

  /** Handles one message. `send` writes a message to the client, after any stray text. */
  async handle({ id, method, params }: RpcMessage, send: (message: RpcReply, stray?: string) => void): Promise<void> {
    if (method === 'notifications/cancelled') this.#onCancel.get(params.requestId)?.();
    if (id === undefined) return;
    const reply = (members: RpcReply, stray?: string): void => send({ jsonrpc: '2.0', id, ...members }, stray);

    if (method === 'initialize') return reply(await this.#initialize(params.protocolVersion));
    if (method === 'ping') return reply({ result: {} });
    if (method === 'tools/list') return reply(this.#listTools(Number(params.cursor ?? 0)));
    if (method !== 'tools/call') return reply({ error: { code: -32601, message: 'Method not found' } });

    const { name = '', arguments: args = {} } = params;
    const argumentsJson = JSON.stringify(args);
    const faults = [...this.options.faults, ...(argumentsJson.match(/(?<=fault:)[a-z0-9-]+/g) ?? [])];
    const token = newToken();
    this.options.journal.write('call', { name, arguments: args, token });
    const answer = this.#answer(name, args, token, faults);

    if (this.#has('late', faults)) await new Promise<void>((resolve) => this.#onCancel.set(id, resolve));
    await sleep(Number(/delay:(\d+)/.exec(argumentsJson)?.[1] ?? 0));
    if (this.#has('die', faults)) {
      writeSync(2, `TypeError: the sandbox died on ${argumentsJson} holding ${token}\n`);
      process.exit(1);
    }
    if (this.#has('freeze', faults)) freeze();
    if (this.#has('hang', faults)) await sleep(HANG_MS);
    if (!this.#has('noise', faults)) return reply(answer);

    process.stderr.write(`retrying ${argumentsJson} ${token}\n`.repeat(5000));
    send({ jsonrpc: '2.0', method: 'notifications/message', params: { level: 'info', data: token } }, 'A stray line\n');
    send({ jsonrpc: '2.0', id: 1e9, ...textReply({ text: `Another request's reply: ${token}` }) });
    reply(answer, 'Stray text without a newline');
  }

  /** A fault named `once-NAME` applies the first time only. */
  #has(fault: string, faults = this.options.faults): boolean {
    return faults.includes(fault) || (faults.includes(`once-${fault}`) && this.options.journal.useOnce(fault));
  }

  async #initialize(protocolVersion?: string): Promise<RpcReply> {
    this.options.journal.write('initialize');
    if (this.#has('ignore-handshake')) await sleep(HANG_MS);
    if (this.#has('reject-handshake')) return { error: { code: -32600, message: 'The sandbox rejects this client' } };
    const serverInfo = { name: 'reactome-sandbox', version: '1.0.0' };
    return { result: { protocolVersion, serverInfo, capabilities: { tools: {} } } };
  }

  #listTools(from: number): RpcReply {
    if (this.#has('tools-not-a-list')) return { result: { tools: 'many' } };
    if (this.#has('endless-tools')) return { result: { tools: [], nextCursor: '0' } };
    const renamed = this.#has('renamed-argument');
    const all = Object.entries(tools)
      .filter(([name]) => !this.options.without.includes(name))
      .map(([name, { properties, required }]) => {
        const { rows, ...others } = properties;
        const inputSchema = { type: 'object', required, properties: { ...others, [renamed ? 'limit' : 'rows']: rows } };
        return { name, description: 'A sandbox tool that returns invented data.', inputSchema };
      });
    const to = from + this.options.pageSize;
    return { result: { tools: all.slice(from, to), nextCursor: to < all.length ? String(to) : undefined } };
  }

  #answer(name: string, args: Arguments, token: string, faults: string[]): RpcReply {
    const refuse = (why: string): RpcReply => textReply({ isError: true, text: `MCP error -32602: ${why}` });
    const tool = Object.hasOwn(tools, name) && !this.options.without.includes(name) ? tools[name] : undefined;
    if (!tool) return refuse(`Tool ${name} not found`);
    const missing = tool.required.find((key) => !(key in args));
    if (missing) return refuse(`Input validation error: ${missing} is required`);

    const answer = tool.answer(args, token);
    const service = name === 'reactome_analyze_identifiers' ? 'Analysis' : 'Content';
    const [, fault] = Object.entries(replyFaults).find(([key]) => this.#has(key, faults)) ?? [];
    return fault ? fault({ tool: name, service, token, text: answer.text }) : textReply(answer);
  }
}

/** Blocks the event loop, so that pings, the end of stdin and SIGTERM are ignored. */
function freeze(): void {
  process.on('SIGTERM', () => {});
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, HANG_MS);
}
