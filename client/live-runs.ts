import { LimitError } from '../domain/errors.js';
import { batchIdOf } from '../domain/temporal-names.js';
import { indexedRuns } from '../store/runs.js';
import { ownerHash, type Context } from './context.js';

const turns = new Map<string, Promise<unknown>>();

/**
 * Runs `begin` if the owner is under the limit of live runs, where a batch counts as one. An owner's calls
 * take turns, so that a burst cannot slip past the count.
 */
export async function withinLiveLimit<T>(context: Context, id: string, begin: () => Promise<T>): Promise<T> {
  if (context.owner === undefined) return begin();
  const owner = await ownerHash(context);
  const most = context.settings.REACTOME_FLOW_MAX_LIVE_RUNS;

  async function countAndBegin(): Promise<T> {
    const open = await indexedRuns(context.archive, 'open', owner);
    const live = new Set(open.map((runId) => batchIdOf(runId) ?? runId));
    if (live.size < most || live.has(id)) return begin();
    throw new LimitError(
      'live_runs',
      `At most ${most} runs can be live at a time. Wait for one to end, or cancel one.`,
    );
  }

  const turn = (turns.get(owner) ?? Promise.resolve()).then(countAndBegin, countAndBegin);
  turns.set(owner, turn);
  return turn.finally(() => turns.get(owner) === turn && turns.delete(owner));
}
