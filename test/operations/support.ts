import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { AddressInfo, Server, Socket } from 'node:net';
import { delimiter, join } from 'node:path';
import { freePort } from '../../dist/worker/embedded/ports.js';
import { atEnd } from '../support/processes.js';

export const onPath = (name: string) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));

export async function freePorts(count: number) {
  const ports = new Set<number>();
  while (ports.size < count) ports.add(await freePort());
  return [...ports];
}

/** Opens a loopback port until the test file ends. */
export async function listen(server: Server) {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => (server.close(), sockets.forEach((socket) => socket.destroy())));
  return (server.address() as AddressInfo).port;
}

export const polls = (sandbox) => sandbox.requests.filter(({ endpoint }) => endpoint === 'status').length;
