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
import type { Context } from '../context.js';
import { filesOf, type ResultFile } from './files.js';
import { writeFiles } from './folder.js';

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
  readonly #context: Context;
  readonly #record: RunRecord;
  readonly #tables: (Table | undefined)[];

  private constructor(context: Context, record: RunRecord, tables: (Table | undefined)[]) {
    [this.#context, this.#record, this.#tables] = [context, record, tables];
    [this.runId, this.outcome, this.reason] = [record.runId, record.outcome, record.trouble?.reason];
    this.retryable = this.reason && REASONS[this.reason].retryable;
  }

  /** @internal */
  static async load(context: Context, record: RunRecord): Promise<RunResult> {
    return new RunResult(context, record, await pathwayTables(context.archive.store, record));
  }

  /** For a prompt. */
  forModel({ top = DEFAULT_TOP }: ViewOptions = {}): ModelView {
    return toModelView(this.#record, this.#tables, top);
  }

  /** For the person's screen, and never for a prompt. */
  forUser({ top = DEFAULT_TOP }: ViewOptions = {}): UserView {
    return toUserView(this.#record, this.#tables, top, this.#context.spellOption);
  }

  /** The user's view as a chat message. */
  markdown(): string {
    return markdownMessage(this.forUser());
  }

  /** The report and the tables. Each is made when it is read, which throws `StoreError` if its table is damaged. */
  files(): ResultFile[] {
    return filesOf(this.#context.archive.store, this.#record, this.forUser(), this.#tables);
  }

  /**
   * Writes `files()` into a folder, and returns their paths.
   * @throws `InvalidInputError` if the folder cannot be written to; `StoreError` if a table is damaged.
   */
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
