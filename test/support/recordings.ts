import { join } from 'node:path';
import { describe } from '@jest/globals';

const folder = process.env.REACTOME_FLOW_RECORDINGS;

/** Tests against recordings of the real services. They are skipped, visibly, where there are none. */
export const describeRecorded = folder ? describe : describe.skip;

export const recorded = (...path: string[]) => join(folder ?? '', ...path);
