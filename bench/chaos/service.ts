import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Environment } from '../../config/settings.js';

const CLI = fileURLToPath(new URL('../../client/cli/main.js', import.meta.url));
const RESTART_MS = 500;

/** A long-running `reactome-flow` command, started again whenever it exits, as an orchestrator would. */
export class Service {
  /** The line that it printed once it was ready. Undefined while it is down or starting. */
  announcement?: string;
  readonly crashes: string[] = [];
  #child?: ChildProcess;
  #downMs = RESTART_MS;
  #stopping = false;
  readonly #kept: Promise<void>;

  constructor(
    readonly name: string,
    private readonly command: string,
    private readonly env: Environment,
    private readonly logPath: string,
  ) {
    appendFileSync(logPath, '');
    this.#kept = this.#keepUp();
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** Sends SIGKILL before it first yields, and says whether there was a process to kill. */
  async kill(downMs: number): Promise<boolean> {
    const child = this.#child;
    this.announcement = undefined;
    if (!child?.kill('SIGKILL')) return false;
    this.#downMs = downMs;
    await once(child, 'exit');
    return true;
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    const child = this.#child;
    child?.kill('SIGTERM');
    const timer = setTimeout(() => {
      this.crashes.push(`${this.name} did not stop within a minute of SIGTERM`);
      child?.kill('SIGKILL');
    }, 60_000);
    await this.#kept;
    clearTimeout(timer);
  }

  async #keepUp(): Promise<void> {
    while (!this.#stopping) {
      const child = spawn(process.execPath, [CLI, this.command, '--json'], { env: this.env, stdio: 'pipe' });
      [this.#child, this.#downMs] = [child, RESTART_MS];
      const log = (chunk: Buffer): void => appendFileSync(this.logPath, chunk);
      child.stderr.on('data', log);
      child.stdout.on('data', log).once('data', (line: Buffer) => {
        // A start that fails, as it may while Temporal or the store is out, prints its error here too.
        if (!child.killed && !line.includes('"error"')) this.announcement = line.toString();
      });
      await once(child, 'exit');
      if (this.announcement !== undefined && !child.killed)
        this.crashes.push(`${this.name} exited with ${child.exitCode ?? child.signalCode}`);
      this.announcement = this.#child = undefined;
      if (!this.#stopping) await sleep(this.#downMs);
    }
  }
}
