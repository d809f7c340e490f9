import { z } from 'zod';
import { OwnDataset } from './catalogue.js';
import type { Controls } from './controls.js';
import { Fault, JobFault } from './faults.js';
import { json, parseBody, HttpError, type Reply } from './reply.js';
import type { RouteRequest, Route } from './routes.js';

const Jobs = z.strictObject({ jobs: z.enum(['analyses', 'loads']).optional() });
const Expiry = z.strictObject({ datasetId: z.string(), what: z.enum(['summary', 'matrix', 'both']).optional() });

/** The controls over HTTP, for a process that did not start the sandbox. */
export function controlRoutes(controls: Controls): Route[] {
  const removers: (() => void)[] = [];
  const added = (remove: () => void): object => ({ id: removers.push(remove) - 1 });
  const remove = ({ id }: RouteRequest): Reply => {
    const remover = removers[Number(id)];
    if (!remover) throw new HttpError(404, 'Unknown fault');
    remover();
    return json({});
  };

  return [
    ['GET', '/sandbox/requests', () => json(controls.requests)],
    ['GET', '/sandbox/loads', () => json(controls.loads)],
    ['GET', '/sandbox/submissions', () => json(controls.submissions)],
    ['GET', '/sandbox/peaks', () => json({ analyses: controls.peakAnalyses(), loads: controls.peakLoads() })],
    command('faults', Fault, (fault) => added(controls.fault(fault))),
    command('job-faults', JobFault, (fault) => added(controls.jobFault(fault))),
    command('load-faults', JobFault, (fault) => added(controls.loadFault(fault))),
    ['DELETE', '/sandbox/faults/*', remove],
    command('hold', Jobs, ({ jobs }) => controls.hold(jobs)),
    command('release', Jobs, ({ jobs }) => controls.release(jobs)),
    command('set-release', z.strictObject({ label: z.string() }), ({ label }) => controls.setRelease(label)),
    command('expire', Expiry, ({ datasetId, what }) => controls.expire(datasetId, what)),
    command('datasets', OwnDataset, controls.addDataset),
  ];
}

function command<Schema extends z.ZodType>(
  name: string,
  schema: Schema,
  act: (body: z.output<Schema>) => unknown,
): Route {
  const handler = ({ headers, body }: RouteRequest): Reply => {
    // A web page cannot send this type to another origin without a CORS preflight.
    if (!headers['content-type']?.startsWith('application/json')) throw new HttpError(415, 'Send application/json');
    return json(act(parseBody(schema, body)) ?? {});
  };
  return ['POST', `/sandbox/${name}`, handler];
}
