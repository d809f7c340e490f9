import { parentPort, workerData } from 'node:worker_threads';
import { z } from 'zod';
import { connect } from '../index.js';
import { uploadRequest } from '../uploads.js';
import { problemOf } from './problems.js';

const { owner, request } = z.object({ owner: z.string(), request: uploadRequest }).parse(workerData);

try {
  parentPort?.postMessage(await (await connect()).as(owner).stageUpload(request));
} catch (error) {
  // An error loses its class on the way to another thread.
  const refused = problemOf(error);
  if (refused.code === 'unexpected') throw error;
  parentPort?.postMessage({ refused });
}
