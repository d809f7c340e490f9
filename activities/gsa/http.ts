import { once } from 'node:events';
import { pipeline, Readable } from 'node:stream';
import got, { RequestError, type Request, type Response } from 'got';
import { z } from 'zod';
import { clip } from '../../domain/text/format.js';
import { classifyReply, classifyNetworkError, type ErrorReply, type Endpoint } from './classify.js';
import { isHtml } from './replies.js';

export interface HttpOptions {
  address: string;
  /** How long a connection may stay silent. There is no limit on a transfer that moves. */
  timeoutMs: number;
  signal?: AbortSignal;
  onAnswer?: (endpoint: Endpoint, status: number | 'none') => void;
}

export interface Body {
  bytes: number;
  chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
}

export interface Reply {
  sandbox: boolean;
  chunks: AsyncIterable<Buffer>;
}

const ERROR_BODY_BYTES = 64 * 1024;
const problem = z.object({ detail: z.string() });

function detailIn(body: string): string | undefined {
  try {
    return clip(problem.parse(JSON.parse(body)).detail, 4000);
  } catch {
    return undefined;
  }
}

async function errorReplyOf({ statusCode, headers }: Response, chunks: AsyncIterable<Buffer>): Promise<ErrorReply> {
  let body = '';
  try {
    for await (const chunk of chunks) if ((body += chunk.toString()).length > ERROR_BODY_BYTES) break;
  } catch {
    // The status has arrived, and it is what decides.
  }
  const seconds = Number(headers['retry-after']);
  return {
    status: statusCode,
    detail: detailIn(body),
    body: isHtml(body) ? 'html' : /^\s*[{[]/.test(body) ? 'json' : body.trim() ? 'text' : 'none',
    retryAfterMs: seconds > 0 ? seconds * 1000 : undefined,
  };
}

/** got's errors carry the URL, and so the analysis id. None gets past here. */
function withoutUrl(endpoint: Endpoint, error: unknown, signal?: AbortSignal): unknown {
  if (signal?.aborted) return signal.reason;
  if (!(error instanceof RequestError)) return error;
  const neverConnected =
    ('event' in error && error.event === 'secureConnect') ||
    (error.timings !== undefined && error.timings.connect === undefined);
  return classifyNetworkError(endpoint, error.code, !neverConnected);
}

/** One request, with no retries: those are Temporal's. It returns a 200 and throws anything else, classified. */
export async function send(options: HttpOptions, endpoint: Endpoint, path: string, body?: Body): Promise<Reply> {
  const { address, timeoutMs, signal, onAnswer } = options;
  const request: Request = got.stream(`${address}/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: {
      'user-agent': 'reactome-flow',
      ...(body && { 'content-type': 'application/json', 'content-length': String(body.bytes) }),
    },
    retry: { limit: 0 },
    throwHttpErrors: false,
    followRedirect: !body,
    timeout: { lookup: timeoutMs, connect: timeoutMs, secureConnect: timeoutMs, socket: timeoutMs },
    // A kept connection that the server has just closed would make a submission look as if it may have arrived.
    ...(body && { agent: { http: false, https: false } }),
    signal,
  });
  if (body) pipeline(Readable.from(body.chunks, { objectMode: false }), request, () => {});
  // Errors reach the caller through `once` or the chunks. This covers the moment between the two.
  request.on('error', () => {});

  async function* chunks(): AsyncIterable<Buffer> {
    try {
      yield* request;
    } catch (error) {
      throw withoutUrl(endpoint, error, signal);
    } finally {
      // Only this takes got's listener off the signal, which a poll keeps for hours.
      request.destroy();
    }
  }

  let response: Response | undefined;
  request.once('response', (arrived: Response) => (response = arrived));
  const failure: unknown = await once(request, 'response').catch((error: unknown) => error);
  onAnswer?.(endpoint, response?.statusCode ?? 'none');
  if (!response) throw withoutUrl(endpoint, failure, signal);
  if (response.statusCode !== 200) throw classifyReply(endpoint, await errorReplyOf(response, chunks()));
  return { sandbox: 'x-reactome-sandbox' in response.headers, chunks: chunks() };
}
