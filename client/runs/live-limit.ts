import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { LimitError } from '../../domain/errors.js';
import { batchIdOf } from '../../domain/temporal/contract.js';
import { indexedRuns } from '../../store/runs.js';
import { ownerHash, type Context } from '../context.js';

const turns = new Map<string, Promise<unknown>>();

/** Calls of one name take turns, so that a burst cannot slip past a count. */
function inTurn<T>(name: string, work: () => Promise<T>): Promise<T> {
  const turn = (turns.get(name) ?? Promise.resolve()).then(work, work);
  turns.set(name, turn);
  return turn.finally(() => turns.get(name) === turn && turns.delete(name));
}

/** Runs `begin` if the owner is under the limit of live runs, where a batch counts as one. */
export async function withinLiveLimit<T>(context: Context, id: string, begin: () => Promise<T>): Promise<T> {
  if (context.owner === undefined) return begin();
  const owner = await ownerHash(context);
  const most = context.settings.limits.liveRuns;

  return inTurn(owner, async () => {
    const open = await indexedRuns(context.archive, 'open', owner);
    const live = new Set(open.map((runId) => batchIdOf(runId) ?? runId));
    if (live.size < most || live.has(id)) return begin();
    throw new LimitError(
      'live_runs',
      `At most ${most} runs can be live at a time. Wait for one to end, or cancel one.`,
    );
  });
}

/**
 * Runs `begin` once the owner has room for another load that belongs to no run. Such a load outlasts its caller,
 * so the store remembers whose it is. Descriptions and the checks of batches are counted apart.
 */
export async function whenLoadMayBegin(
  context: Context,
  { workflowId, forBatch, signal }: { workflowId: string; forBatch: boolean; signal?: AbortSignal },
  begin: () => Promise<void>,
): Promise<void> {
  if (context.owner === undefined) return begin();
  const { archive, link, settings } = context;
  const name = `${forBatch ? 'checks' : 'loads'}-${await ownerHash(context)}`;
  const begun = archive.work(name).answer(z.array(z.string()));

  async function beginIfRoom(): Promise<boolean> {
    const others = [];
    for (const id of (await begun.read()) ?? [])
      if (id !== workflowId && (await link.describe(id))?.status.name === 'RUNNING') others.push(id);
    const room = others.length < Math.max(1, settings.limits.slots - 1);
    // Writing also keeps the list from being swept while the owner goes on asking.
    await begun.write(room ? [...others, workflowId] : others);
    if (room) await begin();
    return room;
  }

  while (!(await inTurn(name, beginIfRoom))) {
    await sleep(settings.intervals.pollMs, undefined, { signal }).catch(() => {});
    signal?.throwIfAborted();
  }
}
