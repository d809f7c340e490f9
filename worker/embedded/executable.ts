import { execFile } from 'node:child_process';
import { copyFile, mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import type { Environment, Settings } from '../../config/settings.js';
import { InvalidInputError, UnreachableError } from '../../domain/errors.js';

const SUFFIX = process.platform === 'win32' ? '.exe' : '';

const isExecutable = (path: string): boolean => which.sync(resolve(path), { nothrow: true }) !== null;

function onPath(name: string, { PATH = '' }: Environment): string | undefined {
  // `which` reads an empty entry as the working directory.
  const path = PATH.split(delimiter).filter(Boolean).join(delimiter);
  return (path && which.sync(name + SUFFIX, { path, nothrow: true })) || undefined;
}

async function fromConda(conda: string, scratch: string, env: Environment): Promise<string> {
  const prefix = join(scratch, 'conda');
  const args = ['create', '--yes', '--quiet', '--prefix', prefix];
  args.push('--override-channels', '--channel', 'conda-forge', 'temporalio-cli');
  await promisify(execFile)(conda, args, { env, maxBuffer: Infinity });
  // Copied, because conda may have linked it to a package cache that gets cleaned.
  const copy = join(scratch, 'copy');
  await copyFile(join(prefix, 'bin', `temporal${SUFFIX}`), copy);
  return copy;
}

/** The SDK downloads only on its way to starting a server, so one is started and stopped. */
async function fromSdk(scratch: string): Promise<string> {
  const { TestWorkflowEnvironment } = await import('@temporalio/testing');
  const server = await TestWorkflowEnvironment.createLocal({
    server: { executable: { type: 'cached-download', downloadDir: scratch } },
  });
  await server.teardown();
  return join(scratch, (await readdir(scratch)).find((name) => name.startsWith('temporal')) ?? 'temporal');
}

/** Finds Temporal's executable: in TEMPORAL_CLI, on PATH or in our cache, or else fetches it into the cache. */
export async function temporalExecutable(
  { temporal, environment }: Settings,
  say: (news: string) => void,
): Promise<string> {
  const [named, caches] = [temporal.executable, environment.XDG_CACHE_HOME];
  if (named) {
    if (isExecutable(named)) return named;
    throw new InvalidInputError(`TEMPORAL_CLI: ${named} is not an executable file.`);
  }
  const cache = join(caches || join(homedir(), '.cache'), 'reactome-flow');
  const cached = join(cache, `temporal${SUFFIX}`);
  const found = onPath('temporal', environment) ?? (isExecutable(cached) ? cached : undefined);
  if (found) return found;

  const condas = ['micromamba', 'mamba', 'conda'].flatMap((name) => onPath(name, environment) ?? []);
  const ways = [
    ...condas.map((conda) => ({
      origin: 'conda-forge',
      fetch: (scratch: string) => fromConda(conda, scratch, environment),
    })),
    { origin: "Temporal's download site", fetch: fromSdk },
  ];
  await mkdir(cache, { recursive: true });
  for (const { origin, fetch } of ways) {
    say(`Fetching the Temporal executable from ${origin}, once...`);
    const scratch = await mkdtemp(join(cache, 'fetching-'));
    try {
      await rename(await fetch(scratch), cached);
      return cached;
    } catch {
      say(`That did not work.`);
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }
  throw new UnreachableError(
    'temporal',
    'The Temporal executable was not found and could not be fetched. Install it with `brew install temporal` or `conda install -c conda-forge temporalio-cli`, or from https://docs.temporal.io/cli, and put `temporal` on PATH or its path in TEMPORAL_CLI.',
  );
}
