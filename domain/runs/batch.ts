import { z } from 'zod';

export const MOST_BATCH_ROWS = 10_000;

export const batchRecord = z.object({
  batchId: z.string(),
  createdAt: z.iso.datetime(),
  owner: z.string(),
  /** In the file's order. A row's run id follows from its place. Labels are the user's words. */
  rows: z.array(z.object({ label: z.string().optional() })),
});
export type BatchRecord = z.infer<typeof batchRecord>;
