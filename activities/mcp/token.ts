import type { Link } from '../../domain/results/user-view.js';
import { cutToFit } from '../../domain/tools/result.js';

// The Analysis Service's token is base64 of `YYYYMMDDhhmmss_counter`. It alone fetches a user's whole result.
const TOKEN_SHAPE = /Mj[A-Za-z0-9]{17}f[A-Za-z0-9]+(?:=|%(?:25)?3D)*/g;
const TOKEN_PLACE = /(\btoken\b[*"']*\s*[:=/][\s*"'`]*|ANALYSIS=|\/AnalysisService\/)[^\s"']+/gi;
const URL_CREDENTIALS = /(?<=:\/\/)[^\s/]*@/g;

/** Splits an analysis into its token, if the server printed a real one, and the lines that cannot give it away. */
export function takeToken(text: string): { token?: string; text: string } {
  const printed = /^\*\*Token:\*\* *`?([\w+/=%-]+)`?\s*$/m.exec(text)?.[1];
  const token = printed === 'undefined' || printed === 'null' ? undefined : printed;
  // Padding and escapes differ from place to place; the longest plain stretch is in every spelling.
  const [core] = token?.split(/%[0-9A-F]{2}|[+/=]/i).sort((a, b) => b.length - a.length) ?? [];
  const isSafe = (line: string): boolean =>
    !/token|ANALYSIS=|\/AnalysisService\//i.test(line) && !(core && line.includes(core));
  return { token, text: text.split('\n').filter(isSafe).join('\n').replace(TOKEN_SHAPE, '[removed]') };
}

/** The server's text, made safe for history and logs: one short line without tokens or URL credentials. */
export function quote(text: string, maxBytes: number): string {
  const clean = text
    .replace(TOKEN_PLACE, '$1[removed]')
    .replace(TOKEN_SHAPE, '[removed]')
    .replace(URL_CREDENTIALS, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  const kept = cutToFit(clean, maxBytes);
  return kept === clean ? clean : `${kept}…`;
}

export function pathwayBrowserLink(token: string, env: NodeJS.ProcessEnv): Link {
  const base = (env.REACTOME_BASE_URL || 'https://reactome.org').replace(URL_CREDENTIALS, '').replace(/\/+$/, '');
  return { name: 'Pathway Browser', url: `${base}/PathwayBrowser/#/DTAB=AN&ANALYSIS=${token}` };
}
