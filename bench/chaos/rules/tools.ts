import type { Evidence, ToolCallRecord } from '../evidence.js';
import type { Rule } from './cases.js';

function faultOf({ kind, word, calm, outcome, model, links }: ToolCallRecord, evidence: Evidence): string | undefined {
  if (outcome === 'unavailable') return calm ? 'was unavailable after the faults had ended' : undefined;
  if (outcome !== (kind === 'miss' ? 'not_found' : 'ok')) return `was answered with ${outcome}`;
  if (kind === 'search' && !model.includes(word)) return "got another call's answer";
  if (kind !== 'analyse') return undefined;
  // A link travels through the store, so it may be missing while that refuses writes.
  if (calm && links.length === 0) return 'got no link';
  const own = evidence.toolTokens.filter(({ asked }) => asked.includes(`"${word}"`));
  return links.every((url) => own.some(({ token }) => url.includes(token))) ? undefined : "got another call's link";
}

/** A tool call gets its own answer or says that it has none. An outage never reads as "nothing found". */
export const tools: Rule = (evidence) =>
  evidence.toolCalls.flatMap((call) => {
    const fault = faultOf(call, evidence);
    return fault === undefined ? [] : [`The ${call.kind} call ${call.word} ${fault}: ${call.model.slice(0, 120)}`];
  });
