#!/usr/bin/env node
// An offline stand-in for reactome-mcp. docs/tools.md lists its flags and faults.
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { behaviourFaults, replyFaults } from './faults.js';
import { createHttpServer } from './http.js';
import { Journal } from './journal.js';
import { RpcMessage, SandboxServer } from './server.js';

const { values: flags } = parseArgs({
  options: {
    fault: { type: 'string', multiple: true, default: [] },
    without: { type: 'string', multiple: true, default: [] },
    journal: { type: 'string' },
    'page-size': { type: 'string', default: '100' },
    http: { type: 'string' },
    'session-calls': { type: 'string', default: 'Infinity' },
    'lost-session-status': { type: 'string', default: '400' },
  },
});

const known = [...behaviourFaults, ...Object.keys(replyFaults)];
const misspelt = flags.fault.find((fault) => !known.includes(fault.replace(/^once-/, '')));
if (misspelt) {
  console.error(`There is no fault "${misspelt}". The faults are: ${known.join(', ')}.`);
  process.exit(2);
}

const journal = new Journal(flags.journal);
const pageSize = Number(flags['page-size']);
const server = new SandboxServer({ faults: flags.fault, without: flags.without, pageSize, journal });

if (flags.http === undefined) {
  createInterface({ input: process.stdin }).on('line', (line) => {
    const message = readLine(line);
    if (!message) return;
    void server.handle(message, (reply, stray = '') => process.stdout.write(`${stray}${JSON.stringify(reply)}\n`));
  });
} else {
  const http = createHttpServer(server, {
    sessionCalls: Number(flags['session-calls']),
    lostSessionStatus: Number(flags['lost-session-status']),
    journal,
  });
  http.listen(Number(flags.http), '127.0.0.1', () => {
    console.log(`http://127.0.0.1:${z.object({ port: z.number() }).parse(http.address()).port}/mcp`);
  });
}

/** Like the real server, the sandbox ignores a line that it cannot read. */
function readLine(line: string): RpcMessage | undefined {
  try {
    return RpcMessage.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}
