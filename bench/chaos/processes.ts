import { readdirSync, readFileSync } from 'node:fs';

export interface Descendant {
  pid: number;
  /** With the id, this tells a process from a later one that got its number. */
  startedAt: string;
  command: string;
}

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Undefined for a process that is gone, or dead and only waiting to be reaped. */
function statOf(pid: number): { parent: number; startedAt: string } | undefined {
  const stat = read(`/proc/${pid}/stat`);
  const [state, parent, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return !stat || state === 'Z' ? undefined : { parent: Number(parent), startedAt: rest[17] ?? '' };
}

export function descendantsOf(ancestor: number): Descendant[] {
  const living = readdirSync('/proc')
    .map(Number)
    .filter(Number.isInteger)
    .map((pid) => ({ pid, stat: statOf(pid) }));
  const below = (parent: number): Descendant[] =>
    living.flatMap(({ pid, stat }) => {
      if (stat?.parent !== parent) return [];
      const command = read(`/proc/${pid}/cmdline`).replaceAll('\0', ' ').trim();
      return [{ pid, startedAt: stat.startedAt, command }, ...below(pid)];
    });
  return below(ancestor);
}

/** Remembers this process's descendants, since an orphan cannot be traced once its parent is dead. */
export class ProcessTracker {
  readonly #seen = new Map<string, Descendant>();

  get size(): number {
    return this.#seen.size;
  }

  scan(): void {
    for (const one of descendantsOf(process.pid)) this.#seen.set(`${one.pid} ${one.startedAt}`, one);
  }

  survivors(): Descendant[] {
    return [...this.#seen.values()].filter(({ pid, startedAt }) => statOf(pid)?.startedAt === startedAt);
  }
}

/** Says whether the process was still there. */
export function sigkill(pid: number): boolean {
  try {
    return process.kill(pid, 'SIGKILL');
  } catch {
    return false;
  }
}
