import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterEach } from '@jest/globals';
import { parseArgsStringToArgv } from 'string-argv';
import { McpHost, type McpHostOptions } from '../../activities/mcp/host.js';
import type { LiveToolCall } from '../../domain/tools/live-tools.js';
import { mcpSandboxCommand } from '../../sandbox/mcp/command.js';

export const longTimeout = { timeoutMs: 60_000 };
/** For calls that are never answered, so that a slow machine cannot change the outcome. */
export const shortTimeout = { timeoutMs: 200 };

export const search = (query: string): LiveToolCall => ({ name: 'reactome_search', arguments: { query } });
export const pathway = (id: string): LiveToolCall => ({ name: 'reactome_get_pathway', arguments: { id } });
export const analyze = (...identifiers: string[]): LiveToolCall => ({
  name: 'reactome_analyze_identifiers',
  arguments: { identifiers },
});
export const allFive: LiveToolCall[] = [
  search('kinase'),
  pathway('R-HSA-212165'),
  analyze('TP53', 'BRCA1'),
  { name: 'reactome_database_info', arguments: {} },
  { name: 'reactome_species', arguments: {} },
];

const cleanUps: (() => unknown)[] = [];
export const afterTest = (cleanUp: () => unknown) => cleanUps.push(cleanUp);
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

export function scratchFile(name: string) {
  const folder = mkdtempSync(join(tmpdir(), "mcp test's "));
  afterTest(() => rmSync(folder, { recursive: true }));
  return join(folder, name);
}

export function hostFor(options: Partial<McpHostOptions>) {
  const seen = { logs: [] as unknown[], restarts: 0 };
  const host = new McpHost({
    env: { PATH: process.env.PATH },
    log: (...line) => seen.logs.push(line),
    onRestart: () => seen.restarts++,
    pingTimeoutMs: 30_000,
    ...options,
  });
  afterTest(() => host.close());
  return { host, seen };
}

/** A sandbox's command line, and a reader of its journal. */
export function journalled(...flags: string[]) {
  const path = scratchFile('journal');
  const events = (kind: string) =>
    (existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [])
      .map((line) => JSON.parse(line))
      .filter(({ event }) => event === kind);
  return { command: mcpSandboxCommand('--journal', path, ...flags), events };
}

export function sandbox(flags: string[] = [], options: Partial<McpHostOptions> = {}) {
  const { command, events } = journalled(...flags);
  return { ...hostFor({ command, ...options }), events };
}

export async function httpSandbox(flags: string[] = [], options: Partial<McpHostOptions> = {}) {
  const { command, events } = journalled('--http', '0', ...flags);
  const [executable, ...args] = parseArgsStringToArgv(command);
  const server = spawn(executable, args, { stdio: ['ignore', 'pipe', 'ignore'] });
  afterTest(() => server.kill('SIGKILL'));
  const [url] = await once(createInterface({ input: server.stdout }), 'line');
  return { ...hostFor({ url, ...options }), events, url, server };
}

/** A zombie counts as gone: in a container, nobody may be there to reap an orphan. */
export function isRunning(pid: number) {
  if (!existsSync('/proc/self')) return spawnSync('ps', ['-p', String(pid)]).status === 0;
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
