import { on } from 'node:events';
import { parentPort } from 'node:worker_threads';
import { z } from 'zod';
import { connect, NotFoundError } from '../index.js';
import { uploadRequest } from '../uploads/stage.js';
import { problemOf } from './problems.js';

const job = z.union([
  z.object({ owner: z.string(), upload: uploadRequest }),
  z.object({ owner: z.string(), runId: z.string(), file: z.string() }),
]);
export type Job = z.infer<typeof job>;

const flow = await connect();

async function carryOut(asked: Job): Promise<object> {
  const own = flow.as(asked.owner);
  if ('upload' in asked) return own.stageUpload(asked.upload);
  const files = (await own.run(asked.runId).result()).files();
  const file = files.find(({ name }) => name === asked.file);
  if (file) return { ...file, text: await file.text() };
  throw new NotFoundError(`There is no such file. This run has: ${files.map(({ name }) => name).join(', ')}.`);
}

for await (const [message] of parentPort ? on(parentPort, 'message') : []) {
  try {
    parentPort?.postMessage({ done: await carryOut(job.parse(message)) });
  } catch (error) {
    // An error loses its class on the way to another thread.
    const refused = problemOf(error);
    if (refused.code === 'unexpected') throw error;
    parentPort?.postMessage({ refused });
  }
}
