import { appendFileSync, existsSync, readFileSync } from 'node:fs';

/** A JSON Lines log of the sandbox's events, for tests to read. Successive processes share it. */
export class Journal {
  readonly #spent = new Set<string>();

  constructor(private readonly path?: string) {}

  write(event: string, fields: Record<string, unknown> = {}): void {
    if (this.path) appendFileSync(this.path, `${JSON.stringify({ event, ...fields, pid: process.pid })}\n`);
  }

  /** True the first time it is asked about `fault`, by this process or an earlier one. */
  useOnce(fault: string): boolean {
    const earlier = this.path && existsSync(this.path) ? readFileSync(this.path, 'utf8') : '';
    if (this.#spent.has(fault) || earlier.includes(`{"event":"spent","fault":"${fault}"`)) return false;
    this.#spent.add(fault);
    this.write('spent', { fault });
    return true;
  }
}
