import { expect, test } from '@jest/globals';
import Fastify from 'fastify';
import { loggerOptions } from '../../client/gateway/log.js';

/** What is logged when Fastify, a route and the gateway's own call all have a caller's text at hand. */
async function logged(options) {
  const lines = [];
  const app = Fastify({ logger: { ...options, stream: { write: (line) => lines.push(line) } } });
  app.get('/throws', () => Promise.reject(new Error('ERRORMARK')));
  app.get('/twice', (_, reply) => void reply.send('one').send('two'));
  app.get('/ours', ({ headers }) => {
    app.log.info({ route: '/ours', status: 200, headers }, 'Request answered');
    app.log.debug({ route: '/ours' }, 'Caller left');
    return {};
  });
  for (const url of ['/throws', '/twice?TWICEMARK', '/ours', '/URLMARK'])
    await app.inject({ url, headers: { 'x-owner': 'OWNERMARK' } });
  await app.close();
  return lines;
}

test("only the gateway's own messages and listed fields are logged", async () => {
  expect((await logged(loggerOptions())).map((line) => JSON.parse(line))).toEqual([
    {
      time: expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/),
      level: 'info',
      message: 'Request answered',
      route: '/ours',
      status: 200,
    },
  ]);
});

test('control: without the allow-list, every marker is logged', async () => {
  const text = (await logged({ ...loggerOptions(), hooks: {} })).join('');
  for (const marker of ['ERRORMARK', 'TWICEMARK', 'OWNERMARK', 'URLMARK']) expect(text).toContain(marker);
});
