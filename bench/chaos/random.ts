import { randomFrom } from '../../sandbox/gsa/random.js';

/** Draws that depend on the key alone. */
export class Random {
  readonly next: () => number;

  constructor(...key: (string | number)[]) {
    this.next = randomFrom(key.join(' '));
  }

  /** A whole number, the bounds included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  shuffled<T>(items: readonly T[]): T[] {
    return items
      .map((item) => ({ item, rank: this.next() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  }
}

export const times = <T>(length: number, make: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => make(index));
