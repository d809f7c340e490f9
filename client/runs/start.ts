import { newId } from '../../domain/runs/ids.js';
import { hasEnded, type RunStart } from '../../domain/runs/record.js';
import { publicDatasetsIn, type StoredRequest } from '../../domain/runs/request.js';
import { ANALYSIS_QUEUE, type StoredInput } from '../../domain/temporal/contract.js';
import { RESULT_BYTES } from '../../store/capacity.js';
import { beginRun, readRun } from '../../store/runs.js';
import { checkIsHere, ownerHash, whereabouts, type Context } from '../context.js';
import { claimKey, type KeyClaim } from './idempotency.js';
import { withinLiveLimit } from './live-limit.js';
import { Resolver } from './requests.js';

const publicNames = ({ datasets }: StoredRequest): string[] =>
  datasets.map((one) => ('accession' in one ? one.accession : 'upload'));

async function startWorkflow({ archive, link }: Context, { runId, request }: RunStart): Promise<void> {
  const input: StoredInput = { store: await archive.id() };
  await link.call((client) =>
    client.workflow.start('analysis', {
      workflowId: runId,
      workflowIdConflictPolicy: 'USE_EXISTING',
      taskQueue: ANALYSIS_QUEUE,
      staticSummary: `Gene set analysis of ${publicNames(request)
        .map((name) => (name === 'upload' ? 'an upload' : name))
        .join(' and ')}`,
      args: [input],
    }),
  );
}

/** Starts the workflow of a run whose client died between storing and starting it. */
export async function resume(context: Context, run: RunStart): Promise<void> {
  checkIsHere(context, run);
  await startWorkflow(context, await beginRun(context.archive, run));
}

/** Stores a run and starts its workflow, in that order: a client that dies between the two leaves a run to resume. */
export async function launch(
  context: Context,
  request: StoredRequest,
  { claim, ...origin }: Partial<Pick<RunStart, 'owner' | 'rerunOf'>> & { claim?: KeyClaim } = {},
): Promise<string> {
  await context.capacity.reserve(request.datasets.length * RESULT_BYTES);
  await context.link.reach();
  const wanted = newId('run', publicDatasetsIn(request)[0]?.accession ?? 'upload');
  const shared = {
    createdAt: new Date().toISOString(),
    owner: await ownerHash(context),
    request,
    ...whereabouts(context),
    ...origin,
  };
  const start = await withinLiveLimit(context, claim?.earlier ?? wanted, async () =>
    beginRun(context.archive, { runId: (await claim?.settle(wanted)) ?? wanted, key: claim?.hash, ...shared }),
  );
  await startWorkflow(context, start);
  return start.runId;
}

/** The run that an earlier call with this key began, started now if that call did not get so far. */
export async function earlierRun(context: Context, claim: KeyClaim): Promise<string | undefined> {
  const earlier = claim.earlier === undefined ? undefined : await readRun(context.archive, claim.earlier);
  if (earlier && !hasEnded(earlier) && !(await context.link.describe(earlier.runId))) await resume(context, earlier);
  return earlier?.runId;
}

export async function startRun(context: Context, input: unknown, idempotencyKey?: string): Promise<string> {
  const claim = await claimKey(context, idempotencyKey, 'run', [input]);
  const earlier = await earlierRun(context, claim);
  if (earlier !== undefined) return earlier;
  return Resolver.during(context, async (resolver) => launch(context, await resolver.resolve(input), { claim }));
}
