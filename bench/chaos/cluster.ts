import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Environment } from '../../config/settings.js';
import { parseSettings } from '../../config/settings.js';
import { mcpSandboxCommand } from '../../sandbox/mcp/command.js';
import { temporalExecutable } from '../../worker/embedded/executable.js';
import { freePort } from '../../worker/embedded/ports.js';
import { startServer, type ServerOptions, type TemporalServer } from '../../worker/embedded/server.js';
import { ProcessTracker, sigkill } from './processes.js';
import type { Evidence } from './evidence.js';
import { MARKER } from './inputs.js';
import { QUEUE_TIMEOUT_MS } from './rules/admission.js';
import { Service } from './service.js';
import { StoreTap } from './store-tap.js';
import { until } from './until.js';

export const GATEWAY_TOKEN = `${MARKER}-gateway-token`;
const START_MS = 120_000;

const SETTINGS = {
  REACTOME_FLOW_POLL_INTERVAL: '700ms',
  REACTOME_FLOW_RETRY_INTERVAL: '100ms',
  REACTOME_FLOW_AUDIT_INTERVAL: '2s',
  // Long enough that only a scripted hang runs into it, even on a busy machine.
  REACTOME_FLOW_REQUEST_TIMEOUT: '8s',
  REACTOME_FLOW_QUEUE_PATIENCE: `${QUEUE_TIMEOUT_MS}ms`,
  REACTOME_FLOW_SWEEP_INTERVAL: '15s',
  REACTOME_FLOW_MIN_FREE_MB: '1',
  REACTOME_FLOW_LOG_LEVEL: 'debug',
  REACTOME_FLOW_GATEWAY_PORT: '0',
  REACTOME_FLOW_GATEWAY_TOKEN: GATEWAY_TOKEN,
  REACTOME_BASE_URL: 'http://127.0.0.1:9',
};

const journalEntry = z.object({ token: z.string().optional(), arguments: z.unknown().optional() });

/** The deployment under test: Temporal, two workers with their MCP children, the gateway and the store. */
export class Cluster {
  readonly tracker = new ProcessTracker();
  readonly store: StoreTap;
  readonly env: Environment;
  readonly address: string;
  readonly workers: Service[] = [];
  #gateway?: Service;
  readonly #services: Service[] = [];
  #server?: TemporalServer;
  #serverPid = 0;

  private constructor(
    private readonly folder: string,
    private readonly serverOptions: ServerOptions,
    settings: Environment,
  ) {
    mkdirSync(join(folder, 'logs'), { recursive: true });
    this.store = new StoreTap(join(folder, 'store'));
    this.address = `127.0.0.1:${serverOptions.port}`;
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(REACTOME|TEMPORAL)_/.test(name))),
      ...SETTINGS,
      ...settings,
      TEMPORAL_ADDRESS: this.address,
      REACTOME_FLOW_HOME: folder,
      REACTOME_MCP_COMMAND: mcpSandboxCommand('--journal', join(folder, 'mcp.jsonl')),
    };
  }

  static async in(folder: string, settings: Environment): Promise<Cluster> {
    const executable = await temporalExecutable(parseSettings(process.env), console.error);
    return new Cluster(folder, { executable, home: folder, port: await freePort() }, settings);
  }

  get gateway(): Service {
    if (!this.#gateway) throw new Error('The cluster has not been started.');
    return this.#gateway;
  }

  async start(): Promise<void> {
    await this.#startTemporal();
    this.workers.push(this.launch('worker-1', 'worker'), this.launch('worker-2', 'worker'));
    this.#gateway = this.launch('gateway', 'gateway');
    await this.ready();
  }

  launch(name: string, command: string, settings: Environment = {}): Service {
    const service = new Service(name, command, { ...this.env, ...settings }, join(this.folder, 'logs', `${name}.log`));
    this.#services.push(service);
    return service;
  }

  async ready(services = this.#services): Promise<void> {
    if (!(await until(() => services.every(({ announcement }) => announcement !== undefined), START_MS)))
      throw new Error(`A process did not start. See ${join(this.folder, 'logs')}.`);
  }

  /** Sends SIGKILL before it first yields, and returns once the server is back. False if it was down already. */
  async killTemporal(downMs: number): Promise<boolean> {
    const server = this.#server;
    if (!server) return false;
    this.#server = undefined;
    sigkill(this.#serverPid);
    await server.exited;
    this.#keepTemporalLog();
    await sleep(downMs);
    await this.#startTemporal();
    return true;
  }

  temporalUp(): Promise<boolean> {
    return until(() => this.#server !== undefined, START_MS);
  }

  /** Stops everything in good order, and then kills whatever outlived that. */
  async stop(): Promise<Pick<Evidence, 'processes' | 'crashes' | 'logs' | 'toolTokens'>> {
    this.tracker.scan();
    await Promise.all(this.#services.map((service) => service.stop()));
    await this.#server?.stop();
    this.#keepTemporalLog();
    await until(() => this.tracker.survivors().length === 0, 10_000);
    const survivors = this.tracker.survivors();
    for (const { pid } of survivors) sigkill(pid);

    const logs = readdirSync(join(this.folder, 'logs'));
    return {
      processes: { seen: this.tracker.size, surviving: survivors.map(({ command }) => command) },
      crashes: this.#services.flatMap(({ crashes }) => crashes),
      logs: Object.fromEntries(logs.map((name) => [name, this.#read('logs', name)])),
      toolTokens: this.#read('mcp.jsonl')
        .split('\n')
        .filter(Boolean)
        .map((line) => journalEntry.parse(JSON.parse(line)))
        .flatMap(({ token, arguments: asked }) => (token ? [{ token, asked: JSON.stringify(asked) }] : [])),
    };
  }

  async #startTemporal(): Promise<void> {
    const onSpawn = (pid: number): Promise<void> => Promise.resolve(void (this.#serverPid = pid));
    // While the server is down, an outgoing connection may hold its port for a moment.
    for (let tries = 1; !this.#server; tries += 1) {
      this.#server = await startServer({ ...this.serverOptions, onSpawn }).catch((error: unknown) => {
        if (tries === 5) throw error;
        return sleep(1000, undefined);
      });
    }
  }

  /** Each start of the server overwrites its log. */
  #keepTemporalLog(): void {
    appendFileSync(join(this.folder, 'logs', 'temporal.log'), this.#read('temporal.log'));
  }

  #read(...path: string[]): string {
    const file = join(this.folder, ...path);
    return existsSync(file) ? readFileSync(file, 'utf8') : '';
  }
}
