import { z } from 'zod';
import { computeResult } from '../../../sandbox/gsa/result.js';
import { GENOME, intendedInput } from '../inputs.js';
import { sha256 } from '../store-tap.js';
import { eachRun } from './cases.js';

const pathway = z.object({ id: z.string(), direction: z.string(), fdr: z.number(), pValue: z.number() });
type Pathway = z.infer<typeof pathway>;
const view = z.object({ datasets: z.tuple([z.object({ pathwayCount: z.number(), top: z.array(pathway).min(1) })]) });

/** The rows of a pathway table, best first. */
export function pathwaysIn(table: string): Pathway[] {
  const [header = [], ...rows] = table
    .trimEnd()
    .split('\n')
    .map((line) => line.split('\t'));
  return rows
    .map((row) => {
      const cell = (name: string): string => row[header.indexOf(name)] ?? '';
      const [fdr, pValue] = [Number(cell('FDR')), Number(cell('PValue'))];
      return { id: cell('Pathway'), direction: cell('Direction'), fdr, pValue };
    })
    .sort((a, b) => a.fdr - b.fdr || a.pValue - b.pValue);
}

function shows(json: string, right: Pathway[]): boolean {
  const [shown] = view.safeParse(JSON.parse(json)).data?.datasets ?? [];
  const spelt = (pathways: Pathway[]): string => JSON.stringify(pathways).toLowerCase();
  return shown?.pathwayCount === right.length && spelt(shown.top) === spelt(right.slice(0, shown.top.length));
}

/** A complete run has the result of the matrix and design that its user meant, whatever was submitted. */
export const results = eachRun(({ run, visit, stored, ending, jobs }, { plan }) => {
  if (ending !== 'complete' || run.fate === 'bad-design') return undefined;
  const [right] = computeResult(intendedInput(plan.seed, run), GENOME).results;
  if (!right || stored?.tables.pathways !== sha256(right.pathways)) return 'has a pathway table that is not its own';
  if (stored.tables.foldChanges !== sha256(right.fold_changes)) return 'has fold changes that are not its own';

  const views = [visit?.model, visit?.user].filter((json) => json !== undefined);
  if (!views.every((json) => shows(json, pathwaysIn(right.pathways)))) return 'has a view that differs from its table';
  const job = jobs.find(({ id }) => id === stored.receipt?.analysisId);
  return job && visit?.user?.includes(job.token) !== false ? undefined : 'does not link to its own job';
});
