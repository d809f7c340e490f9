import type { FastifyReply } from 'fastify';
import type { ResultFile } from '../index.js';

/** Sends a file to be saved, under a name that says which run or batch it is from. */
export async function download(reply: FastifyReply, id: string, file: ResultFile): Promise<string> {
  const text = await file.text();
  const name = `${id}-${file.name}`.replace(/[^\w.-]/g, '-');
  reply.type(file.contentType).header('content-disposition', `attachment; filename="${name}"`);
  return text;
}
