import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { codeOf } from '../../domain/errors.js';
import { rowRunId } from '../../domain/temporal/contract.js';
import { isFinal, type Data, type Door } from './client.js';
import type { ToolCall, Visit } from './evidence.js';
import { choicesOf, MARKER } from './inputs.js';
import { isCancelled, type Order, type PlannedRun } from './scenario.js';
import { until } from './until.js';

const RETRY_MS = 700;
const TOOL_PAUSE_MS = 1000;

export interface Venue {
  doorFor: (door: Order['door'], owner: string) => Door;
  dataFor: (first: PlannedRun, runs: PlannedRun[]) => Promise<Data>;
  hasJobOf: (run: PlannedRun) => boolean;
  /** Aborted when the round has stalled. */
  signal: AbortSignal;
}

/** The load: people who ask for analyses, and a model that calls tools. Like a chatbot, they retry what may pass. */
export class Users {
  readonly visits: Visit[] = [];
  readonly toolCalls: ToolCall[] = [];
  readonly retries: string[] = [];
  #calls = 0;

  constructor(private readonly venue: Venue) {}

  async place(orders: Order[], atOnce: number): Promise<void> {
    await pMap(orders, (order) => this.#place(order), { concurrency: atOnce });
  }

  async callToolsUntil(over: AbortSignal): Promise<void> {
    const calls = [];
    for (; !over.aborted; await sleep(TOOL_PAUSE_MS)) calls.push(this.callTool(false));
    await Promise.all(calls);
  }

  async callTool(calm: boolean): Promise<void> {
    const number = this.#calls++;
    const kind = number % 3 === 0 ? 'search' : number % 3 === 1 ? 'analyse' : 'miss';
    const word = `${kind === 'miss' ? 'unknown' : 'word'}${number}x`;
    const door = this.venue.doorFor(number % 2 ? 'gateway' : 'library', `${MARKER}-model`);
    // The delay keeps calls in flight, for the kills to meet.
    const call = (): ReturnType<Door['callTool']> =>
      kind === 'analyse'
        ? door.callTool('reactome_analyze_identifiers', { identifiers: [word, 'delay:700'] })
        : door.callTool('reactome_search', { query: `${word} delay:700` });
    const { outcome, model, user } = await this.#persist(call).catch((error: unknown) => ({
      outcome: 'thrown',
      model: String(error),
      user: { links: [] },
    }));
    this.toolCalls.push({ kind, word, calm, outcome, model, links: user.links.map(({ url }) => url) });
  }

  async #place(order: Order): Promise<void> {
    const visits = order.runs.map((run): [PlannedRun, Visit] => [run, { run: run.number, statuses: [] }]);
    this.visits.push(...visits.map(([, visit]) => visit));
    try {
      await this.#follow(order, visits);
    } catch (error) {
      for (const [, visit] of visits) visit.gaveUp = String(error);
    }
  }

  async #follow({ number, kind: wanted, door: way, runs }: Order, visits: [PlannedRun, Visit][]): Promise<void> {
    const { doorFor, dataFor, hasJobOf } = this.venue;
    const [first] = runs;
    if (!first) return;
    const [door, key] = [doorFor(way, `${MARKER}-owner-${number}`), `${MARKER}-key-${number}`];
    const [data, kind] = [await dataFor(first, runs), wanted === 'run' ? 'run' : 'batch'] as const;

    const id = await this.#persist(() =>
      kind === 'run' ? door.start(data, choicesOf(first), key) : door.startBatch(data, runs.map(choicesOf), key),
    );
    const rows = visits.map(([run, visit], row) => {
      visit.runId = kind === 'run' ? id : rowRunId(id, row);
      return { run, visit, runId: visit.runId };
    });

    let waiting = true;
    const cancel = async (run: PlannedRun, ...what: Parameters<Door['cancel']>): Promise<void> => {
      // A run that ends without a job leaves nothing to wait for.
      const hasEnded = (): boolean => !waiting || this.venue.signal.aborted;
      const awaited = wanted === 'cancelled-batch' ? runs : [run];
      if (run.fate !== 'cancel-early') await until(() => awaited.some(hasJobOf) || hasEnded());
      await sleep(run.cancelAfterMs);
      await this.#persist(() => door.cancel(...what));
    };
    const cancels =
      wanted === 'cancelled-batch'
        ? [cancel(first, 'batch', id)]
        : rows.filter(({ run }) => isCancelled(run)).map(({ run, runId }) => cancel(run, 'run', runId));
    const looks = rows.map(async ({ run, visit, runId }) => {
      await sleep(run.cancelAfterMs * 2);
      visit.statuses.push(JSON.stringify(await this.#persist(() => door.status(runId))));
    });
    const ending = this.#persist(() => door.wait(kind, id)).finally(() => (waiting = false));
    await Promise.all([ending, ...cancels, ...looks]);

    for (const { visit, runId } of rows) {
      const { model, user } = await this.#persist(() => door.views(runId));
      [visit.model, visit.user] = [JSON.stringify(model), JSON.stringify(user)];
    }
  }

  async #persist<T>(ask: () => Promise<T>): Promise<T> {
    for (; ; await sleep(RETRY_MS)) {
      this.venue.signal.throwIfAborted();
      try {
        return await ask();
      } catch (error) {
        if (isFinal(error)) throw error;
        this.retries.push(codeOf(error) ?? (error instanceof Error ? error.message : String(error)));
      }
    }
  }
}
