import { z } from 'zod';
import { quote } from './token.js';

const property = z.object({ type: z.unknown().optional(), items: z.object({ type: z.unknown() }).optional() });
const inputSchema = z.object({
  properties: z.record(z.string(), property).default({}),
  required: z.array(z.string()).default([]),
});

/** A server that states no type accepts any. */
const accepts = (theirs: unknown, ours: unknown): boolean =>
  [theirs].flat().some((type) => type === undefined || type === ours || (type === 'number' && ours === 'integer'));

/**
 * How the server's input schema for a tool would break the calls that ours allows. Making a call cannot show this,
 * since the server silently drops arguments it does not know.
 */
export function changedArguments(ourSchema: unknown, theirSchema: unknown): string[] {
  const ours = inputSchema.parse(ourSchema);
  const theirs = inputSchema.safeParse(theirSchema).data;
  if (!theirs) return ['its input schema is unreadable'];
  const changed = Object.entries(ours.properties).flatMap(([name, { type, items }]) => {
    const their = theirs.properties[name];
    if (!their) return `"${name}" is gone`;
    return accepts(their.type, type) && accepts(their.items?.type, items?.type) ? [] : `"${name}" has another type`;
  });
  const demanded = theirs.required.filter((name) => !ours.required.includes(name));
  return [...changed, ...demanded.slice(0, 5).map((name) => `"${quote(name, 40)}" is now required`)];
}
