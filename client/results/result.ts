import { inspect } from 'node:util';
import { DEFAULT_TOP } from '../../domain/results/findings.js';
import { markdownMessage } from '../../domain/results/markdown.js';
import { toModelView, type ModelView } from '../../domain/results/model-view.js';
import { toUserView } from '../../domain/results/to-user-view.js';
import type { UserView } from '../../domain/results/user-view.js';
import { REASONS, type Outcome, type Reason } from '../../domain/runs/outcomes.js';
import type { RunRecord } from '../../domain/runs/record.js';
import { parseTable, type Table } from '../../domain/text/table.js';
import { readBlobText } from '../../store/blobs.js';
import type { Store } from '../../store/store.js';
import { filesOf, writeFiles, type ResultFile } from './files.js';

export interface ViewOptions {
  /** How many pathways of each dataset to give; 20 by default. */
  top?: number;
}

export const pathwayTables = (store: Store, { result }: RunRecord): Promise<(Table | undefined)[]> =>
  Promise.all(
    (result?.datasets ?? []).map(async ({ pathways }) => pathways && parseTable(await readBlobText(store, pathways))),
  );

/** An ended run. Printing or serialising it shows the outcome only; the content is behind the views. */
export class RunResult {
  readonly runId: string;
  readonly outcome: Outcome;
  readonly reason?: Reason;
  readonly retryable?: boolean;
  readonly #store: Store;
  readonly #record: RunRecord;
  readonly #tables: (Table | undefined)[];

  private constructor(store: Store, record: RunRecord, tables: (Table | undefined)[]) {
    [this.#store, this.#record, this.#tables] = [store, record, tables];
    [this.runId, this.outcome, this.reason] = [record.runId, record.outcome, record.trouble?.reason];
    this.retryable = this.reason && REASONS[this.reason].retryable;
  }

  /** @internal */
  static async load(store: Store, record: RunRecord): Promise<RunResult> {
    return new RunResult(store, record, await pathwayTables(store, record));
  }

  /** For a prompt. */
  forModel({ top = DEFAULT_TOP }: ViewOptions = {}): ModelView {
    return toModelView(this.#record, this.#tables, top);
  }

  /** For the person's screen, and never for a prompt. */
  forUser({ top = DEFAULT_TOP }: ViewOptions = {}): UserView {
    return toUserView(this.#record, this.#tables, top);
  }

  /** The user's view as a chat message. */
  markdown(): string {
    return markdownMessage(this.forUser());
  }

  /** The report and the tables. Each is made only when it is read. */
  files(): ResultFile[] {
    return filesOf(this.#store, this.#record, this.forUser(), this.#tables);
  }

  /** Writes `files()` into a folder, and returns their paths. */
  writeTo(folder: string): Promise<string[]> {
    return writeFiles(folder, this.files());
  }

  toString(): string {
    return `[result of ${this.runId}: ${this.outcome}${this.reason ? ` (${this.reason})` : ''}]`;
  }

  [inspect.custom](): string {
    return this.toString();
  }
}
