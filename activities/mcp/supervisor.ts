import { setTimeout as sleep } from 'node:timers/promises';
import type { LiveToolCall } from '../../domain/tools/live-tools.js';
import { Connection, handshakeTimeout } from './connection.js';
import type { Deadline } from './deadline.js';
import { asFailure, McpFailure } from './failure.js';
import type { ListedTool, ToolText } from './shapes.js';
import { type TransportFactory, transportFactory, type Target } from './target.js';

export interface SupervisorOptions extends Target {
  /** Called for each child or session after the first. */
  onRestart?: () => void;
  log?: (message: string, fields?: Record<string, string | number>) => void;
  /** How long a handshake may take. Default 30 s. */
  startTimeoutMs?: number;
  /** How long a server may ignore a ping before it counts as hung. Default 3 s. */
  pingTimeoutMs?: number;
  /** The pause after a second failure in a row, doubling with each further one. Default 250 ms. */
  backoffMs?: number;
  /** The longest pause. Default 10 s. */
  maxBackoffMs?: number;
}

/** A server can answer pings and nothing else. */
const TIMEOUTS_BEFORE_RESTART = 3;
/** A call waits for a backoff up to this long. During a longer one it fails at once with the last failure. */
const MAX_BACKOFF_WAIT_MS = 2000;

/** Keeps one connection for all callers, and replaces it on demand when it dies or hangs. */
export class Supervisor {
  readonly #createTransport: TransportFactory | McpFailure;
  readonly #stopping = new Set<Promise<void>>();
  #current?: Connection;
  #closed?: McpFailure;
  #lastEnd?: { why: McpFailure; pauseUntil: number };
  #endsInARow = 0;
  #timeoutsInARow = 0;

  constructor(private readonly options: SupervisorOptions) {
    this.#createTransport = transportFactory(options);
  }

  /** The present connection, or a new one whatever the backoff says. */
  connectNow(): Connection {
    if (this.#closed) throw this.#closed;
    if (this.#createTransport instanceof McpFailure) throw this.#createTransport;
    if (this.#current) return this.#current;
    if (this.#lastEnd) this.options.onRestart?.();
    this.#timeoutsInARow = 0;
    const { startTimeoutMs = 30_000 } = this.options;
    this.#current = new Connection(this.#createTransport, startTimeoutMs, (why, stopped) => this.#ended(why, stopped));
    return this.#current;
  }

  /** A connection that has just answered a ping. */
  async connectChecked(deadline: Deadline): Promise<Connection> {
    const connection = await whenReady(this.connectNow(), deadline);
    await deadline.race(() => this.#ping(connection));
    return whenReady(this.connectNow(), deadline);
  }

  callTool(call: LiveToolCall, deadline: Deadline): Promise<ToolText> {
    return this.#withRetry(deadline, async (connection) => {
      const reply = await connection.callTool(call, deadline);
      this.#endsInARow = this.#timeoutsInARow = 0;
      return reply;
    });
  }

  listTools(deadline: Deadline): Promise<ListedTool[]> {
    return this.#withRetry(deadline, (connection) => connection.listTools(deadline));
  }

  async close(): Promise<void> {
    this.#closed ??= new McpFailure('cancelled', 'The worker is shutting down.');
    this.#current?.end(this.#closed);
    await Promise.all(this.#stopping);
  }

  /** Only a lost connection is worth a second try: the server has already tried Reactome three times. */
  async #withRetry<T>(deadline: Deadline, work: (connection: Connection) => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      const connection = await this.#connect(deadline);
      try {
        return await work(connection);
      } catch (error) {
        const { code } = asFailure(error);
        if (code === 'timeout') this.#timedOut(connection);
        if (code !== 'connection_lost' || attempt === 2) throw error;
      }
    }
  }

  async #connect(deadline: Deadline): Promise<Connection> {
    while (!this.#current && !this.#closed && this.#lastEnd) {
      const pause = this.#lastEnd.pauseUntil - performance.now();
      if (pause <= 0) break;
      if (pause > Math.min(MAX_BACKOFF_WAIT_MS, deadline.remainingMs)) throw this.#lastEnd.why;
      await deadline.race((signal) => sleep(pause, undefined, { signal }));
    }
    return whenReady(this.connectNow(), deadline);
  }

  /** One timeout may only mean that Reactome is slow, so it triggers a ping, not a restart. */
  #timedOut(connection: Connection): void {
    if (connection !== this.#current) return;
    if (++this.#timeoutsInARow < TIMEOUTS_BEFORE_RESTART) void this.#ping(connection);
    else connection.end(new McpFailure('connection_lost', 'The MCP server stopped answering calls.'));
  }

  #ping(connection: Connection): Promise<void> {
    return connection.endIfUnresponsive(this.options.pingTimeoutMs ?? 3000);
  }

  #ended(why: McpFailure, stopped: Promise<void>): void {
    const { backoffMs = 250, maxBackoffMs = 10_000, log } = this.options;
    const pauseMs = this.#endsInARow === 0 ? 0 : Math.min(maxBackoffMs, backoffMs * 2 ** (this.#endsInARow - 1));
    this.#endsInARow++;
    this.#current = undefined;
    this.#lastEnd = { why, pauseUntil: performance.now() + pauseMs };
    const stopping = stopped.finally(() => this.#stopping.delete(stopping));
    this.#stopping.add(stopping);
    if (!this.#closed) log?.('MCP connection ended', { cause: why.code, reason: why.forOperator, pauseMs });
  }
}

async function whenReady(connection: Connection, deadline: Deadline): Promise<Connection> {
  try {
    await deadline.race(() => connection.ready);
    return connection;
  } catch (error) {
    throw asFailure(error).code === 'timeout' ? handshakeTimeout() : error;
  }
}
