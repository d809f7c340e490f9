import { liveHost } from '../../config/home.js';
import { parseSettings } from '../../config/settings.js';
import type { SharedHome } from '../../worker/embedded/share.js';
import { openFlow, type ReactomeFlow } from '../flow.js';
import { asFlag } from './flags.js';
import type { Invocation } from './invocation.js';
import { say } from './output.js';

/**
 * What a command needs of an embedded home that nobody hosts: nothing, as it only reads; the server alone,
 * to leave word for later; or a worker too.
 */
type Need = 'nothing' | 'server' | 'worker';

export interface Session {
  flow: ReactomeFlow;
  /** Throws within seconds if a deployment's server or all its workers are missing. An embedded home brings its own. */
  expectWorker(): Promise<void>;
  /** Warns if nothing will be left to do the work when this command ends. */
  warnIfUnattended(id: string): void;
}

/** Runs a command with a client. The embedded server starts only if a call needs it, and stops with the command. */
export async function withSession<T>(
  { env, signal }: Pick<Invocation, 'env' | 'signal'>,
  need: Need,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const settings = parseSettings(env);
  const { embedded } = settings.temporal;
  let home: SharedHome | undefined;
  let fail: (error: unknown) => void = () => {};
  const failed = new Promise<never>((_, reject) => (fail = reject));
  signal.throwIfAborted();
  signal.addEventListener('abort', () => fail(signal.reason));

  async function startServer(): Promise<void> {
    const { SharedHome } = await import('../../worker/embedded/share.js');
    home = new SharedHome({ settings, role: need === 'worker' ? 'command' : 'server', say }, fail);
    await home.join();
  }

  const flow = await openFlow(settings, {
    spellOption: asFlag,
    startServer: embedded && need !== 'nothing' ? startServer : undefined,
  });
  const session: Session = {
    flow,
    expectWorker: () => (embedded ? Promise.resolve() : flow.ping()),
    warnIfUnattended(id) {
      if (!embedded || liveHost(settings.home)?.dev) return;
      say(
        `Warning: nothing will be left running to do this work. Run \`reactome-flow wait ${id}\`, or keep \`reactome-flow dev\` running.`,
      );
    },
  };
  try {
    return await Promise.race([work(session), failed]);
  } finally {
    await flow.close();
    await home?.leave();
  }
}
