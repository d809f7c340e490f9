import { z } from 'zod';
import { stored } from '../stored.js';

export const MOST_BATCH_ROWS = 10_000;

export const batchRecord = stored({
  batchId: z.string(),
  createdAt: z.iso.datetime(),
  owner: z.string(),
  /** In the file's order. A row's run id follows from its position. Labels are the user's words. */
  rows: z.array(stored({ label: z.string().optional() })),
});
export type BatchRecord = z.infer<typeof batchRecord>;
