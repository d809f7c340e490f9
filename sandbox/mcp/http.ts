import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Journal } from './journal.js';
import { RpcMessage, type SandboxServer } from './server.js';

export interface HttpOptions {
  /** A session expires after this many tool calls. */
  sessionCalls: number;
  lostSessionStatus: number;
  journal: Journal;
}

/** Streamable HTTP at `/mcp`, with replies as event streams. */
export function createHttpServer(server: SandboxServer, options: HttpOptions): Server {
  const callsLeft = new Map<string, number>();

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (request.url !== '/mcp') return response.writeHead(404).end();
    let session = String(request.headers['mcp-session-id']);
    if (request.method === 'DELETE') {
      callsLeft.delete(session);
      options.journal.write('goodbye');
      return response.end();
    }
    if (request.method !== 'POST') return response.writeHead(405).end();

    const message = RpcMessage.parse(await json(request));
    if (message.method === 'initialize') callsLeft.set((session = randomUUID()), options.sessionCalls);
    const left = (callsLeft.get(session) ?? -1) - (message.method === 'tools/call' ? 1 : 0);
    if (left < 0) {
      callsLeft.delete(session);
      const error = { code: -32000, message: 'The sandbox has no such session' };
      response.writeHead(options.lostSessionStatus, { 'content-type': 'application/json' });
      return response.end(JSON.stringify({ jsonrpc: '2.0', id: null, error }));
    }
    callsLeft.set(session, left);

    if (message.id === undefined) response.writeHead(202);
    else response.writeHead(200, { 'content-type': 'text/event-stream', 'mcp-session-id': session }).flushHeaders();
    await server.handle(message, (reply) => response.write(`event: message\ndata: ${JSON.stringify(reply)}\n\n`));
    return response.end();
  }

  return createServer((request, response) => void serve(request, response).catch(() => response.destroy()));
}
