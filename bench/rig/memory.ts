import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const LINUX = process.platform === 'linux';

/** A process's resident memory, in MB of a million bytes. */
export function residentMb(pid: number): number {
  const kibibytes = LINUX
    ? /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]
    : execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' });
  return (Number(kibibytes) * 1024) / 1e6;
}

export interface Cost {
  ms: number;
  beforeMb: number;
  peakMb: number;
}

/** How long `work` takes, and the most memory that the process `pid` holds meanwhile. */
export async function costOf(pid: number, work: () => Promise<unknown>): Promise<Cost> {
  const beforeMb = residentMb(pid);
  let peakMb = beforeMb;
  const look = (): void => {
    try {
      peakMb = Math.max(peakMb, residentMb(pid));
    } catch {
      clearInterval(timer); // The process has died, which the last look below reports.
    }
  };
  const timer = setInterval(look, LINUX ? 20 : 200);
  const start = performance.now();
  await work().finally(() => clearInterval(timer));
  return { ms: performance.now() - start, beforeMb, peakMb: Math.max(peakMb, residentMb(pid)) };
}
