import type { FastifyReply } from 'fastify';
import { z } from 'zod';

export const textFile = z.object({ name: z.string(), contentType: z.string(), text: z.string() });

/** Sends a file to be saved, under a name that says which run or batch it is from. */
export function download(reply: FastifyReply, id: string, file: z.infer<typeof textFile>): string {
  const name = `${id}-${file.name}`.replace(/[^\w.-]/g, '-');
  reply.type(file.contentType).header('content-disposition', `attachment; filename="${name}"`);
  return file.text;
}
