import swagger from '@fastify/swagger';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import type { App } from './caller.js';
import { problem } from './problems.js';

const failure = { description: 'A problem', content: { 'application/problem+json': { schema: problem } } };

/** A route's options: the schemas that check it, and its name and summary in the document. */
export const operation = <S extends object>(operationId: string, summary: string, schemas: S): { schema: S } => ({
  schema: { operationId, summary, ...schemas },
});

/** Serves a document made from the schemas that check the routes. It must be added before them. */
export async function describeRoutes(app: App): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'reactome-flow gateway', version: '1' },
      components: {
        securitySchemes: {
          token: { type: 'http', scheme: 'bearer' },
          owner: { type: 'apiKey', in: 'header', name: 'X-Owner', description: 'An opaque id of the person' },
        },
      },
      security: [{ token: [] }],
    },
    transform: (route) => {
      const { response } = route.schema;
      const schema = { ...route.schema, response: Object.assign({ default: failure }, response) };
      return jsonSchemaTransform({ ...route, schema, url: route.url });
    },
    transformObject: jsonSchemaTransformObject,
  });
  app.get('/openapi.json', { schema: { hide: true } }, () => app.swagger());
}
