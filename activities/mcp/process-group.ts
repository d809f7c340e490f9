import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';

const hasGroups = process.platform !== 'win32';
const GRACE_MS = 1000;

/** A child and whatever it starts (`npx` and shell wrappers run the server as a grandchild), stopped together. */
export class ProcessGroup {
  readonly child: ChildProcessWithoutNullStreams;
  /** Settles once the child is gone and its output is read. */
  readonly closed: Promise<void>;
  #exited = false;

  constructor(executable: string, args: string[], env: NodeJS.ProcessEnv) {
    const child = spawn(executable, args, { env, detached: hasGroups, windowsHide: true });
    this.child = child;
    this.closed = new Promise((resolve) => child.once('close', () => resolve()));
    if (child.pid === undefined) return;

    const dismissWatchdog = hasGroups ? startWatchdog(child.pid) : undefined;
    child.once('exit', () => {
      this.#signal('SIGKILL');
      this.#exited = true;
      dismissWatchdog?.();
      // A descendant that left the group could hold the pipes open for ever.
      setTimeout(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()), GRACE_MS).unref();
    });
  }

  /** Closing stdin is not enough: the server outlives it for as long as a request to Reactome hangs. */
  async stop(): Promise<void> {
    if (this.child.pid === undefined) return;
    this.#signal('SIGTERM');
    this.child.stdin.end();
    const timer = setTimeout(() => this.#signal('SIGKILL'), GRACE_MS);
    await this.closed;
    clearTimeout(timer);
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid } = this.child;
    if (pid === undefined || this.#exited) return;
    try {
      process.kill(hasGroups ? -pid : pid, signal);
    } catch {
      // Nothing is left of the group.
    }
  }
}

/**
 * A SIGKILLed worker runs no clean-up, but the kernel closes its pipes. This shell waits on one and then ends the group.
 * Returns a function that cancels it.
 */
function startWatchdog(group: number): (() => void) | undefined {
  const watchdog = spawn('/bin/sh', ['-c', `read _ || kill -s KILL -- -${group}`], {
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without a shell there is no watchdog.
  watchdog.on('error', () => {});
  if (watchdog.pid === undefined) return undefined;
  watchdog.stdin.on('error', () => {});
  return () => watchdog.stdin.end('\n');
}
