import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { Environment } from '../../../config/settings.js';
import { modelView } from '../../../domain/results/model-view.js';
import { userView } from '../../../domain/results/user-view.js';
import type { App, Caller } from '../caller.js';
import { download, textFile } from '../downloads.js';
import { operation } from '../openapi.js';
import { runDiff, textOf } from '../schemas.js';
import { threadRunner } from '../threads.js';
import { params } from './runs.js';

const top = (max: number): z.ZodType<{ top?: number }> =>
  z.strictObject({ top: z.coerce.number().int().min(0).max(max).optional().describe('Pathways a dataset; 20') });

export function resultRoutes(app: App, env: Environment): void {
  // Starting a thread takes longer than making a report.
  const inThread = threadRunner(app, env, { reuse: true });

  app.get(
    '/runs/:runId/model',
    operation('getModelView', 'The result for a prompt', {
      params,
      querystring: top(100),
      response: { 200: modelView },
    }),
    async ({ caller, params, query }) => (await caller.flow.run(params.runId).result()).forModel(query),
  );

  app.get(
    '/runs/:runId/user',
    operation('getUserView', "The result for the person's screen, with a chat message and the list of files", {
      params,
      querystring: top(10_000),
      response: {
        200: userView.extend({
          markdown: z.string(),
          files: z.array(z.object({ name: z.string(), contentType: z.string() })),
        }),
      },
    }),
    async ({ caller, params, query }) => {
      const result = await caller.flow.run(params.runId).result();
      return { ...result.forUser(query), markdown: result.markdown(), files: result.files() };
    },
  );

  const response = { 200: textOf('*/*', 'The file, as an attachment') };
  const send = async ({ owner, left }: Caller, reply: FastifyReply, runId: string, file: string): Promise<string> =>
    download(reply, runId, await inThread({ owner, runId, file }, textFile, left));

  app.get(
    '/runs/:runId/files/:name',
    operation('getFile', "One of the files that the user's view lists", {
      params: params.extend({ name: z.string() }),
      response,
    }),
    ({ caller, params: { runId, name } }, reply) => send(caller, reply, runId, name),
  );

  app.get(
    '/runs/:runId/files/:folder/:name',
    operation('getDatasetFile', 'The same, for a file in the folder of one of several datasets', {
      params: params.extend({ folder: z.string(), name: z.string() }),
      response,
    }),
    ({ caller, params: { runId, folder, name } }, reply) => send(caller, reply, runId, `${folder}/${name}`),
  );

  app.get(
    '/runs/:runId/diff',
    operation('diffRuns', 'What changed since another run. It is for the user', {
      params,
      querystring: z.strictObject({ since: z.string() }),
      response: { 200: runDiff },
    }),
    ({ caller, params, query }) => caller.flow.diff(query.since, params.runId),
  );
}
