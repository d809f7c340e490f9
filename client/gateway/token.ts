import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Compares digests, so that the time taken tells nothing of the token, not even its length. */
export const hasToken = (authorization: string | undefined, token: string): boolean =>
  timingSafeEqual(digest(/^Bearer +(.+)$/i.exec(authorization ?? '')?.[1] ?? ''), digest(token));

/** The token of a home's `dev`, made at first use and kept so that it survives a restart. */
export async function homeToken(home: string): Promise<string> {
  const path = join(home, 'gateway-token');
  const kept = (await readFile(path, 'utf8').catch(() => '')).trim();
  if (kept.length >= 16) return kept;
  const token = randomBytes(32).toString('hex');
  await rm(path, { force: true });
  await writeFile(path, `${token}\n`, { mode: 0o600, flag: 'wx' });
  return token;
}
