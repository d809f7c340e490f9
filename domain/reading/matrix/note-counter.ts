import { quotedCells } from '../problem.js';

/** Counts things by kind and keeps a few examples of each, so that thousands of changes make one note. */
export class NoteCounter {
  readonly #kinds = new Map<string, { count: number; examples: string[] }>();

  add(kind: string, example: string): void {
    const entry = this.#kinds.get(kind) ?? { count: 0, examples: [] };
    this.#kinds.set(kind, entry);
    if (entry.count++ < 5 && !entry.examples.includes(example)) entry.examples.push(example);
  }

  notes(write: (kind: string, count: number, examples: string) => string): string[] {
    return [...this.#kinds].map(([kind, { count, examples }]) =>
      write(kind, count, `${quotedCells(examples)}${count > 5 ? ', ...' : ''}`),
    );
  }
}
