import { CancellationScope, condition, defineSignal, setHandler, workflowInfo } from '@temporalio/workflow';
import { sameTicket, type PlaceKind, type Ticket } from '../domain/temporal/admission.js';
import { bookkeeping, step } from './steps.js';

export const admittedSignal = defineSignal<[Ticket]>('admitted');

/** A free place is granted well within this, so a run that does not have to wait never says that it does. */
const PROMPT_MS = 1000;

/** One workflow's dealings with the gate of its service. */
export class Places {
  /** When it last waited in line, or Infinity while it does. */
  waitedUntil = 0;
  #granted: Ticket[] = [];

  constructor(
    private readonly service: string,
    private readonly batch: boolean,
    private readonly onWait: () => void = () => {},
  ) {
    setHandler(admittedSignal, (ticket) => void this.#granted.push(ticket));
  }

  /** Waits for a place at the service, and holds it while `work` runs. */
  async hold<T>(kind: PlaceKind, work: () => Promise<T>, subject?: string): Promise<T> {
    const ticket: Ticket = { workflowId: workflowInfo().workflowId, kind, batch: this.batch, subject };
    const isGranted = (): boolean => this.#granted.some((granted) => sameTicket(granted, ticket));
    const reminding = new CancellationScope();
    let reminders: Promise<unknown> | undefined;
    this.#granted = [];
    try {
      await bookkeeping.requestPlace(this.service, ticket);
      if (!(await condition(isGranted, PROMPT_MS, { summary: 'Ask for a place' }))) {
        this.onWait();
        this.waitedUntil = Infinity;
        reminders = reminding
          .run(() => step(`Wait in line for a place (${kind})`).waitInLine(this.service, ticket))
          .catch(() => {});
        await condition(isGranted);
        reminding.cancel();
        this.waitedUntil = Date.now();
      }
      return await work();
    } finally {
      await CancellationScope.nonCancellable(async () => {
        // A reminder that arrived after the release would take a place again.
        await reminders;
        await bookkeeping.returnPlace(this.service, ticket);
      });
    }
  }
}
