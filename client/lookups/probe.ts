import { StoreError, UnreachableError } from '../../domain/errors.js';
import { toolNames } from '../../domain/tools/live-tools.js';
import {
  failed,
  passed,
  workerDiagnosis,
  workerFacts,
  type Check,
  type ProbeReport,
} from '../../domain/tools/probe.js';
import { serviceForWorkflow, type Context } from '../context.js';
import { runShortWorkflow, shortWorkflow } from '../temporal/short-workflow.js';

const PING_MS = 7000;

export const storeMismatch = ({ archive }: Context): StoreError =>
  new StoreError(
    'mismatch',
    `The workers use a different store from this client's (${archive.store.location}). Give all of them the same REACTOME_FLOW_STORE.`,
  );

/** Throws unless Temporal answers, and through it a worker that shares our store. */
export async function ping(context: Context, deadlineMs = PING_MS): Promise<void> {
  await context.temporal.checkReachable();
  const { store } = await runShortWorkflow(
    context,
    shortWorkflow('ping', 'Is a worker there?', deadlineMs),
    workerFacts,
  );
  if (store !== (await context.archive.id())) throw storeMismatch(context);
}

const TEMPORAL = passed('temporal', 'It answers.');
const WORKER = passed('worker', 'One answers.');

const unreachableChecks = ({ missing, message }: UnreachableError): Check[] =>
  missing === 'temporal'
    ? [failed('temporal', 'temporal_down', message, 'Start Temporal, or correct its address and credentials.')]
    : [TEMPORAL, failed('worker', 'no_worker', message, 'Start a worker, and read its log if it exits.')];

/** Checks a deployment along the path that a chat takes. */
export async function probe(context: Context): Promise<ProbeReport> {
  const timeoutMs = context.settings.timeouts.toolMs;
  try {
    const mismatch = await ping(context).then(
      () => undefined,
      (error: unknown) => {
        if (error instanceof StoreError && error.fault === 'mismatch') return error;
        throw error;
      },
    );
    const service = mismatch ? undefined : await serviceForWorkflow(context);
    const asked = shortWorkflow('probe', 'Check the deployment', timeoutMs + 15_000, timeoutMs, service ?? null);
    const found = await runShortWorkflow(context, asked, workerDiagnosis);
    const store =
      mismatch && failed('store', 'store_mismatch', mismatch.message, 'Point this client at the store of the workers.');
    const checks = found.checks.flatMap((check) =>
      check.name === 'store' ? [TEMPORAL, WORKER, store ?? check] : [check],
    );
    return { ok: checks.every(({ ok }) => ok), ...found, checks };
  } catch (error) {
    if (!(error instanceof UnreachableError)) throw error;
    return { ok: false, toolsWrapped: toolNames.length, checks: unreachableChecks(error) };
  }
}
