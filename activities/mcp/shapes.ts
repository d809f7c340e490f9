import { type JSONRPCMessage, JSONRPCMessageSchema, type RequestId } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { McpFailure } from './failure.js';

export const MAX_MESSAGE_LENGTH = 10 * 1024 * 1024;

/** Names a value's kind and never its content, which may hold a token. */
function kindOf(value: unknown): string {
  if (value === undefined) return 'nothing';
  if (value === null) return 'null';
  if (Array.isArray(value)) return value.length > 0 ? 'a list' : 'an empty list';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

export const badReply = (what: string): McpFailure => new McpFailure('bad_reply', `The MCP server sent ${what}.`);

export const oversized = (): McpFailure => badReply('a message of more than 10 MiB');

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Parses `value`, or fails with the first place that is wrong and the kind of thing found there. */
function expectShape<T>(schema: z.ZodType<T>, value: unknown, subject: string): T {
  const parsed = schema.safeParse(value, { reportInput: true });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const place = z.core.toDotPath(issue?.path.slice(0, 3) ?? []);
  const expected = issue?.code === 'invalid_type' ? ` (expected: ${issue.expected})` : '';
  throw badReply(`${subject} with ${kindOf(issue?.input)} at "${place}"${expected}`);
}

const anyReply = z
  .looseObject({ id: z.union([z.string(), z.int()]) })
  .refine((reply) => !('method' in reply) && ['jsonrpc', 'result', 'error'].some((key) => key in reply));

export type Incoming = { message: JSONRPCMessage } | { id: RequestId; failure: McpFailure };

/**
 * Sorts what arrived into a message, a broken reply to one request, or noise (undefined).
 * The SDK drops a broken reply without saying whose it was, which leaves that call to time out.
 */
export function readIncoming(value: unknown): Incoming | undefined {
  const message = JSONRPCMessageSchema.safeParse(value).data;
  if (message) return { message };
  const reply = anyReply.safeParse(value).data;
  if (!reply) return undefined;
  const { id, result } = reply;
  if ('error' in reply) return { id, failure: badReply(`a malformed error reply, its error ${kindOf(reply.error)}`) };
  const kind = kindOf(result);
  return { id, failure: badReply(kind === 'an object' ? 'a reply that is not JSON-RPC 2.0' : `${kind} as its result`) };
}

const toolResult = z.object({
  content: z.array(z.looseObject({ type: z.string() })).min(1),
  isError: z.boolean().optional(),
});
const textBlock = z.object({ text: z.string() });
const OTHER_BLOCKS = ['image', 'audio', 'resource', 'resource_link'];

export interface ToolText {
  text: string;
  isError: boolean;
}

export function readToolText(result: unknown): ToolText {
  const { content, isError = false } = expectShape(toolResult, result, 'a tool result');
  const texts = content.map((block) => {
    if (block.type === 'text') return expectShape(textBlock, block, 'a text content block').text;
    throw badReply(
      `a content block of ${OTHER_BLOCKS.find((type) => type === block.type) ?? 'unknown'} type, not text`,
    );
  });
  return { text: texts.join('\n'), isError };
}

const listedTool = z.object({ name: z.string(), inputSchema: z.unknown().optional() });
const toolPage = z.object({ tools: z.array(listedTool), nextCursor: z.string().nullish() });
export type ListedTool = z.infer<typeof listedTool>;

export const readToolPage = (result: unknown): z.infer<typeof toolPage> => expectShape(toolPage, result, 'a tool list');
