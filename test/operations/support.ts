import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import type { AddressInfo, Server, Socket } from 'node:net';
import { delimiter, join } from 'node:path';
import { freePort } from '../../dist/worker/embedded/ports.js';
import { atEnd, scratchFolder } from '../support/processes.js';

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

/** A request for an upload in which every name that a person chose starts with "privy". */
export function markedUpload() {
  const folder = scratchFolder();
  const [matrix, sheet] = [join(folder, 'privyfile.tsv'), join(folder, 'privysheet.tsv')];
  const samples = Array.from({ length: 8 }, (_, index) => `privysample${index}`);
  const genes = Array.from({ length: 300 }, (_, gene) => [
    `privygene${gene}`,
    ...samples.map((_, sample) => 20 + (((gene + 3) * (sample + 5) * 7919) % 211)),
  ]);
  const design = samples.map((name, index) => [
    name,
    index < 4 ? 'privycontrol' : 'privytreated',
    `privysite${index % 2}`,
  ]);
  const table = (rows) => rows.map((row) => `${row.join('\t')}\n`).join('');
  writeFileSync(matrix, table([['gene', ...samples], ...genes]));
  writeFileSync(sheet, table([['sample', 'privyfactor', 'privycovariate'], ...design]));
  return {
    matrix,
    samples: sheet,
    name: 'privydataset',
    type: 'rnaseq_counts' as const,
    factor: 'privyfactor',
    reference: 'privycontrol',
    test: 'privytreated',
    covariates: ['privycovariate'],
  };
}
