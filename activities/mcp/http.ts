import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { CancelledNotificationSchema, isJSONRPCRequest, type RequestId } from '@modelcontextprotocol/sdk/types.js';
import { createParser } from 'eventsource-parser';
import { McpFailure, systemCode } from './failure.js';
import { badReply, MAX_MESSAGE_LENGTH, oversized, parseJson, readIncoming } from './shapes.js';

const SESSION_DELETE_MS = 1000;

/** Open POSTs, each with the id of the request it carries. */
type InFlight = Map<AbortController, RequestId | undefined>;

/**
 * The SDK's Streamable HTTP transport, with every way a request can fail turned into an `McpFailure` for that request.
 * Left alone it reads event streams in the background, where a broken reply or a dropped socket fails no call.
 */
export class HttpTransport extends StreamableHTTPClientTransport {
  readonly #inFlight: InFlight;

  constructor(url: URL) {
    const inFlight: InFlight = new Map();
    super(url, { fetch: (target, init = {}) => exchange(target, init, inFlight) });
    this.#inFlight = inFlight;
  }

  override async close(): Promise<void> {
    await super.close();
    for (const request of this.#inFlight.keys()) request.abort();
    // The server keeps a limited number of sessions.
    await this.terminateSession().catch(() => {});
  }
}

async function exchange(url: string | URL, init: RequestInit, inFlight: InFlight): Promise<Response> {
  // Notifications are not used, so their GET stream is declined.
  if (init.method === 'GET') return new Response(null, { status: 405 });
  if (init.method === 'DELETE') return fetch(url, { ...init, signal: AbortSignal.timeout(SESSION_DELETE_MS) });

  const sent = typeof init.body === 'string' ? parseJson(init.body) : undefined;
  const cancelled = CancelledNotificationSchema.safeParse(sent).data;
  for (const [request, id] of inFlight) if (cancelled && id === cancelled.params.requestId) request.abort();
  const id = isJSONRPCRequest(sent) ? sent.id : undefined;
  const controller = new AbortController();
  inFlight.set(controller, id);
  try {
    const response = await fetch(url, { ...init, signal: controller.signal });
    if (response.status >= 400) {
      await response.body?.cancel();
      throw refusal(response.status, new Headers(init.headers).has('mcp-session-id'));
    }
    return response.ok && id !== undefined ? await replyTo(id, response) : response;
  } catch (error) {
    if (error instanceof McpFailure) throw error;
    throw new McpFailure('connection_lost', `The connection to the MCP server failed (${systemCode(error)}).`);
  } finally {
    inFlight.delete(controller);
  }
}

function refusal(status: number, hadSession: boolean): McpFailure {
  const said = `The MCP server's address answered HTTP ${status}`;
  // The specification gives 404 for a lost session; reactome-mcp gives 400.
  if (hadSession && [400, 404].includes(status)) return new McpFailure('connection_lost', `${said}: session lost.`);
  if ([401, 403].includes(status)) return new McpFailure('blocked', `${said}: access is blocked.`);
  if (status === 429) return new McpFailure('rate_limited', `${said}: too many requests.`);
  return new McpFailure(status >= 500 ? 'server_unreachable' : 'server_error', `${said}.`);
}

/** Reads up to the reply to request `id`, and hands that to the SDK as plain JSON. */
async function replyTo(id: RequestId, response: Response): Promise<Response> {
  const type = response.headers.get('content-type')?.toLowerCase() ?? '';
  const isStream = type.startsWith('text/event-stream');
  for await (const text of isStream ? eventData(response) : wholeBody(response)) {
    const incoming = readIncoming(parseJson(text));
    if (incoming && 'failure' in incoming && incoming.id === id) throw incoming.failure;
    if (!incoming || 'failure' in incoming || 'method' in incoming.message || incoming.message.id !== id) continue;
    const headers = new Headers(response.headers);
    headers.set('content-type', 'application/json');
    return new Response(text, { headers });
  }
  if (isStream) throw new McpFailure('connection_lost', 'The MCP server ended its stream without a reply.');
  throw badReply(type.includes('html') ? 'an HTML page' : 'a body that is no reply to the request');
}

async function* chunks({ body }: Response): AsyncGenerator<string> {
  let length = 0;
  for await (const chunk of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    length += chunk.length;
    if (length > MAX_MESSAGE_LENGTH) throw oversized();
    yield chunk;
  }
}

async function* wholeBody(response: Response): AsyncGenerator<string> {
  let body = '';
  for await (const chunk of chunks(response)) body += chunk;
  yield body;
}

async function* eventData(response: Response): AsyncGenerator<string> {
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(data) });
  for await (const chunk of chunks(response)) {
    parser.feed(chunk);
    yield* events.splice(0);
  }
}
