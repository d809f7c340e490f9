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
  // Closing a connection puts the port in TIME_WAIT, so for a minute Linux does not assign it as a free port.
  await once(connect(port, '127.0.0.1').resume(), 'close');
  await once(server.close(), 'close');
  return port;
}
