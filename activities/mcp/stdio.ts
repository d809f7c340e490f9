import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, type JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { McpFailure, systemCode } from './failure.js';
import { ProcessGroup } from './process-group.js';
import { MAX_MESSAGE_LENGTH, oversized, parseJson, readIncoming } from './shapes.js';
import { quote } from './token.js';

const TAIL_LENGTH = 8192;

/**
 * Stdio for the SDK's client. The SDK's own transport discards the exit status, signals only the direct child, and lets
 * a call with a malformed reply run into its time-out.
 */
export class ChildTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;

  #group?: ProcessGroup;
  #partialLine = '';
  #stderrTail = '';
  #initialized = false;

  constructor(
    private readonly executable: string,
    private readonly args: string[],
    private readonly env: NodeJS.ProcessEnv,
    private readonly onEnd: (why: McpFailure) => void,
  ) {}

  async start(): Promise<void> {
    try {
      this.#group = new ProcessGroup(this.executable, this.args, this.env);
      await once(this.#group.child, 'spawn');
    } catch (error) {
      const detail = `Tried ${quote(this.executable, 300)} (${systemCode(error)}).`;
      throw new McpFailure('missing_executable', "The MCP server's executable is missing or cannot be run.", detail);
    }
    const { child } = this.#group;
    // A broken pipe means an exit, which is reported below.
    child.stdin.on('error', () => {});
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => this.#read(chunk));
    child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
      this.#stderrTail = (this.#stderrTail + chunk).slice(-TAIL_LENGTH);
    });
    child.once('close', (status, signal) => this.onEnd(this.#explainExit(signal ?? `exit status ${status}`)));
  }

  send(message: JSONRPCMessage): Promise<void> {
    if ('method' in message && message.method === 'notifications/initialized') this.#initialized = true;
    this.#group?.child.stdin.write(serializeMessage(message));
    return Promise.resolve();
  }

  async close(): Promise<void> {
    this.onclose?.();
    await this.#group?.stop();
  }

  #read(chunk: string): void {
    const [first = '', ...rest] = chunk.split('\n');
    const lines = [this.#partialLine + first, ...rest];
    this.#partialLine = lines.pop() ?? '';
    for (const line of lines) this.#deliver(line);
    if (this.#partialLine.length > MAX_MESSAGE_LENGTH) {
      this.#partialLine = '';
      this.onEnd(oversized());
    }
  }

  #deliver(line: string): void {
    // Stray output without a newline ends up in front of the next message.
    const start = line.search(/\{\s*"(jsonrpc|id|result|error)"/);
    const incoming = readIncoming(parseJson(line) ?? parseJson(line.slice(Math.max(start, 0))));
    if (!incoming) return;
    if ('message' in incoming) return this.onmessage?.(incoming.message);
    const { id, failure } = incoming;
    this.onmessage?.({ jsonrpc: '2.0', id, error: { code: ErrorCode.ParseError, message: '', data: failure } });
  }

  #explainExit(how: string): McpFailure {
    const tail = this.#stderrTail;
    if (this.#initialized) {
      // By now stderr may hold what users searched for, so only the kind of a crash is taken from it.
      const crash = /out of memory|\b(Type|Range|Reference|Syntax)Error\b/.exec(tail)?.[0];
      return new McpFailure(
        'connection_lost',
        `The MCP server exited (${how}).`,
        crash && `Its stderr says: ${crash}.`,
      );
    }
    const script = this.args.find((word) => tail.includes(`'${resolve(word)}'`) && !existsSync(word));
    if (script && /cannot find module|can't open file/i.test(tail)) {
      const detail = `There is no ${quote(resolve(script), 300)}.`;
      return new McpFailure('wrong_script_path', "The MCP server's script does not exist.", detail);
    }
    // A line whose start fell off the tail could have lost the label that marks a token.
    const lines = tail.split('\n').slice(tail.length === TAIL_LENGTH ? 1 : 0);
    const lastLines = lines.filter((line) => line.trim() && !/^\s+at /.test(line)).slice(-10);
    const detail = lastLines.map((line) => quote(line, 250)).join(' | ');
    return new McpFailure('died_at_start', `The MCP server exited at start (${how}).`, detail && `Stderr: ${detail}`);
  }
}
