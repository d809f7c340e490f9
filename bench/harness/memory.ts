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
  /** The largest rise above any earlier level, so that garbage from before the work cannot hide it. */
  extraMb: number;
}

/** How long `work` takes, and how much memory the process `pid` holds meanwhile. */
export async function costOf(pid: number, work: () => Promise<unknown>): Promise<Cost> {
  const beforeMb = residentMb(pid);
  let [leastMb, peakMb, extraMb] = [beforeMb, beforeMb, 0];
  function look(): void {
    const mb = residentMb(pid);
    [leastMb, peakMb, extraMb] = [Math.min(leastMb, mb), Math.max(peakMb, mb), Math.max(extraMb, mb - leastMb)];
  }
  function lookWhileAlive(): void {
    try {
      look();
    } catch {
      clearInterval(timer); // The last look reports it.
    }
  }
  const [timer, start] = [setInterval(lookWhileAlive, LINUX ? 20 : 200), performance.now()];
  await work().finally(() => clearInterval(timer));
  look();
  return { ms: performance.now() - start, beforeMb, peakMb, extraMb };
}
