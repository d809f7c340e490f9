import { once } from 'node:events';
import { createServer } from 'node:net';

/** A free loopback port: the preferred one if it can be had. */
export async function freePort(preferred = 0): Promise<number> {
  const server = createServer();
  try {
    await once(server.listen(preferred, '127.0.0.1'), 'listening');
  } catch (error) {
    if (preferred === 0) throw error;
    return freePort();
  }
  const address = server.address();
  await once(server.close(), 'close');
  return typeof address === 'object' && address ? address.port : preferred;
}
