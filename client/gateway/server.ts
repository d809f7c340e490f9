import { setMaxListeners } from 'node:events';
import { codeOf } from '../../domain/errors.js';
import { parseSettings, type Environment } from '../../config/settings.js';
import { connect, InvalidInputError } from '../index.js';
import { createApp } from './app.js';
import { openIncoming } from './incoming.js';
import { createLog } from './log.js';
import { stopping } from './problems.js';

const DEFAULT_PORT = 8460;

export interface GatewayOptions {
  env: Environment;
  token: string;
  home: string;
  /** Take a free port if the default is busy. One that was asked for is never swapped. */
  anyPortIfBusy?: boolean;
}

export interface Gateway {
  url: string;
  /** Ends the event streams, and gives other requests the shutdown grace to finish. */
  close(): Promise<void>;
}

export async function startGateway({ env, token, home, anyPortIfBusy }: GatewayOptions): Promise<Gateway> {
  const settings = parseSettings(env);
  const { REACTOME_FLOW_HOST: host, REACTOME_FLOW_GATEWAY_PORT: asked } = settings;
  const log = createLog(settings.REACTOME_FLOW_LOG_LEVEL);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);

  const [flow, incoming] = [await connect({ env }), await openIncoming(home)];
  const uploads = { env, incoming: incoming.folder, mostBytes: settings.REACTOME_FLOW_MAX_MATRIX_MB };
  const app = await createApp({ flow, token, log, closing: closing.signal, ...uploads });

  async function close(): Promise<void> {
    closing.abort(stopping());
    const impatience = setTimeout(() => app.server.closeAllConnections(), settings.REACTOME_FLOW_SHUTDOWN_GRACE);
    await app.close();
    clearTimeout(impatience);
    await Promise.all([flow.close(), incoming.release()]);
    log('info', 'Gateway stopped');
  }

  async function listen(port: number): Promise<string> {
    try {
      return await app.listen({ host, port });
    } catch (error) {
      if (anyPortIfBusy && asked === undefined && port !== 0 && codeOf(error) === 'EADDRINUSE') return listen(0);
      await close();
      throw new InvalidInputError(`The gateway cannot listen on ${host}:${port} (${codeOf(error)}). See --port.`);
    }
  }

  const url = await listen(asked ?? DEFAULT_PORT);
  log('info', 'Gateway listening');
  return { url, close };
}
