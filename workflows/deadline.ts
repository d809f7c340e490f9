import { CancellationScope, sleep } from '@temporalio/workflow';
import { ending, failureFor } from './failures.js';

/** Cancels `work` when its time is up. `extensionMs` is asked then, with the time of the last start or extension. */
export async function withDeadline<T>(
  deadlineMs: number,
  work: () => Promise<T>,
  extensionMs: (sinceMs: number) => Promise<number> = () => Promise.resolve(0),
): Promise<T> {
  const [working, clock] = [new CancellationScope(), new CancellationScope()];
  let expired = false;

  async function countDown(): Promise<void> {
    for (let left = deadlineMs; left > 0;) {
      const since = Date.now();
      await sleep(left, { summary: 'Deadline' });
      left = await extensionMs(since);
    }
    expired = true;
    working.cancel();
  }

  clock.run(countDown).catch(() => {});
  try {
    return await working.run(work);
  } catch (error) {
    // A step that is cancelled between two tries fails with its last error, not as cancelled.
    if (CancellationScope.current().consideredCancelled) throw failureFor(ending('cancelled'), true);
    throw expired ? failureFor(ending('deadline')) : error;
  } finally {
    clock.cancel();
  }
}
