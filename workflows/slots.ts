import { CancellationScope, condition, workflowInfo } from '@temporalio/workflow';
import { sameSlot, type Slot, type SlotKind } from '../domain/temporal/admission.js';
import { onSignal } from './handlers.js';
import { bookkeeping, step } from './steps.js';

/** A free slot is granted well within this, so a run that does not have to wait never shows as waiting. */
const GRANT_MS = 1000;

/** Takes and releases one workflow's slots at the gate of its service. */
export class Slots {
  /** When it last left the queue, or Infinity while it is in it. */
  waitedUntil = 0;
  #granted: Slot[] = [];

  constructor(
    private readonly service: string,
    private readonly holder: Pick<Slot, 'batch' | 'owner'>,
    private readonly onWait: () => void = () => {},
  ) {
    onSignal('admitted', (slot) => void this.#granted.push(slot));
  }

  /** Waits for a slot, and holds it while `work` runs. */
  async hold<T>(kind: SlotKind, work: () => Promise<T>, subject?: string): Promise<T> {
    const slot: Slot = { workflowId: workflowInfo().workflowId, kind, ...this.holder, subject };
    const isGranted = (): boolean => this.#granted.some((granted) => sameSlot(granted, slot));
    const renewing = new CancellationScope();
    let renewals: Promise<unknown> | undefined;
    this.#granted = [];
    try {
      await bookkeeping.requestPlace(this.service, slot);
      if (!(await condition(isGranted, GRANT_MS, { summary: 'Ask for a slot' }))) {
        this.onWait();
        this.waitedUntil = Infinity;
        renewals = renewing.run(() => step(`Wait for a slot (${kind})`).waitInLine(this.service, slot)).catch(() => {});
        await condition(isGranted);
        renewing.cancel();
        this.waitedUntil = Date.now();
      }
      return await work();
    } finally {
      await CancellationScope.nonCancellable(async () => {
        // A request that arrived after the release would take a slot again.
        await renewals;
        await bookkeeping.returnPlace(this.service, slot);
      });
    }
  }
}
