import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A free loopback port: the preferred one if it can be had. */
export async function freePort(preferred = 0): Promise<number> {
  const server = createServer((socket) => socket.destroy());
  try {
    await once(server.listen(preferred, '127.0.0.1'), 'listening');
  } catch (error) {
    if (preferred === 0) throw error;
    return freePort();
  }
  const address = server.address();
  const port = typeof address === 'object' && address ? address.port : preferred;
  // Hanging up on a caller leaves the port in TIME_WAIT: for a minute, Linux gives it only to one who asks by number.
  await once(connect(port, '127.0.0.1').resume(), 'close');
  await once(server.close(), 'close');
  return port;
}
