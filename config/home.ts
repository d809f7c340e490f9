import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';

/** What the process that holds a home tells the others. */
const hostNotice = z.object({
  pid: z.number(),
  serverPid: z.number(),
  address: z.string(),
  ready: z.boolean(),
  /** Set by `dev`, which stays: new runs use its service unless they name one. */
  dev: z.object({ uiUrl: z.string(), gsaUrl: z.string() }).optional(),
});
export type HostNotice = z.infer<typeof hostNotice>;

export const hostNoticePath = (home: string): string => join(home, 'host.json');

export function readHostNotice(home: string): HostNotice | undefined {
  try {
    return hostNotice.parse(JSON.parse(readFileSync(hostNoticePath(home), 'utf8')));
  } catch {
    return undefined;
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The home's host, if its process lives and its server answers. */
export function liveHost(home: string): HostNotice | undefined {
  const notice = readHostNotice(home);
  return notice?.ready && isAlive(notice.pid) && isAlive(notice.serverPid) ? notice : undefined;
}
