import { openAsBlob } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { GATEWAY_TOKEN } from './cluster.js';
import { Refused, type Data, type ApiClient } from './client.js';
import type { Service } from './service.js';

const POLL_MS = 2000;
const PATHS = { run: 'runs', batch: 'batches' };

const announcement = z.object({ gateway: z.string() });
const problem = z.object({ code: z.string(), detail: z.string() });
const toolReply = z.object({
  outcome: z.string(),
  model: z.string(),
  user: z.object({ links: z.array(z.object({ url: z.string() })) }),
});

/** The gateway, as one owner's chatbot uses it. */
export function gatewayClient(gateway: Service, owner: string, signal: AbortSignal): ApiClient {
  async function ask(method: 'GET' | 'POST', path: string, body?: object, key?: string): Promise<unknown> {
    if (gateway.announcement === undefined) throw new Error('gateway down');
    const isJson = body !== undefined && !(body instanceof FormData);
    const response = await fetch(`${announcement.parse(JSON.parse(gateway.announcement)).gateway}/v1/${path}`, {
      method,
      signal,
      body: body instanceof FormData ? body : JSON.stringify(body),
      headers: {
        authorization: `Bearer ${GATEWAY_TOKEN}`,
        'x-owner': owner,
        ...(isJson && { 'content-type': 'application/json' }),
        ...(key !== undefined && { 'idempotency-key': key }),
      },
    });
    if (response.ok) return response.status === 204 ? undefined : response.json();
    const { code, detail } = problem.parse(await response.json());
    const passing = response.status >= 500 || response.status === 429;
    throw passing ? new Error(`${response.status} ${code}`) : new Refused(`${response.status} ${code}: ${detail}`);
  }

  // A key belongs to one request, so a retry names the same upload.
  let upload: string | undefined;
  async function named(data: Data): Promise<object> {
    if ('accession' in data) return data;
    if (upload === undefined) {
      const form = new FormData();
      for (const part of ['matrix', 'samples'] as const)
        form.set(part, await openAsBlob(data[part]), basename(data[part]));
      form.set('options', JSON.stringify({ type: data.type }));
      upload = z.object({ uploadId: z.string() }).parse(await ask('POST', 'uploads', form)).uploadId;
    }
    return { upload };
  }

  return {
    async start(data, choices, key) {
      const started = await ask('POST', 'runs', { ...(await named(data)), ...choices }, key);
      return z.object({ runId: z.string() }).parse(started).runId;
    },
    async startBatch(data, choices, key) {
      const dataset = await named(data);
      const rows = choices.map((row) => ({ ...dataset, ...row, label: row.name }));
      return z.object({ batchId: z.string() }).parse(await ask('POST', 'batches', { rows }, key)).batchId;
    },
    status: (runId) => ask('GET', `runs/${runId}`),
    async wait(kind, id) {
      const standing = z.object({ stage: z.string() });
      do await sleep(POLL_MS);
      while (standing.parse(await ask('GET', `${PATHS[kind]}/${id}`)).stage !== 'ended');
    },
    cancel: (kind, id) => ask('POST', `${PATHS[kind]}/${id}/cancel`),
    views: async (runId) => ({
      model: await ask('GET', `runs/${runId}/model`),
      user: await ask('GET', `runs/${runId}/user`),
    }),
    callTool: async (name, args) => toolReply.parse(await ask('POST', 'tool-calls', { name, arguments: args })),
  };
}
