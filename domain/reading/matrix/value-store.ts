const BLOCK_BYTES = 1 << 20;
/** The longest number, -0.0000012345678901234567, and its tab. */
const CELL_BYTES = 26;
const TAB = 9;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;

const decoder = new TextDecoder();

/** Writes the shortest form of each value after a tab, or NA, and returns where they end. */
function writeRow(values: ArrayLike<number>, bytes: Uint8Array, from: number): number {
  let at = from;
  for (let index = 0; index < values.length; index++) {
    const value = values[index] ?? NaN;
    const size = Math.abs(value);
    const millionths = Math.round(size * 1e6);
    bytes[at++] = TAB;
    if (size < 1e9 && millionths / 1e6 === size) {
      // Most values are this short. Writing them digit by digit spares a string for each.
      const whole = size | 0;
      if (value < 0) bytes[at++] = MINUS;
      for (let unit = 1; unit === 1 || unit <= whole; unit *= 10) at++;
      for (let rest = whole, digit = at - 1; digit === at - 1 || rest > 0; rest = (rest / 10) | 0)
        bytes[digit--] = ZERO + (rest % 10);
      let fraction = (millionths - whole * 1e6) | 0;
      if (fraction > 0) bytes[at++] = POINT;
      for (; fraction > 0; fraction = (fraction % 100_000) * 10) bytes[at++] = ZERO + ((fraction / 100_000) | 0);
    } else {
      // `String` gives the same, but its cache keeps millions of dead strings in memory.
      const text = Number.isNaN(value) ? 'NA' : JSON.stringify(value);
      for (let letter = 0; letter < text.length; letter++) bytes[at++] = text.charCodeAt(letter);
    }
  }
  return at;
}

let scratch = new Uint8Array(0);

/** The values, each after a tab. */
export function formatRow(values: number[]): string {
  if (scratch.length < values.length * CELL_BYTES) scratch = new Uint8Array(values.length * CELL_BYTES);
  return decoder.decode(scratch.subarray(0, writeRow(values, scratch, 0)));
}

/**
 * Rows of numbers, held as the text that will be sent. That takes about as much memory as the file, where doubles would
 * take four times as much for small counts.
 */
export class ValueStore {
  bytes = 0;
  #block = new Uint8Array(0);
  #used = 0;
  readonly #blocks: Uint8Array[] = [];
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];

  add(values: Float64Array): void {
    const room = values.length * CELL_BYTES;
    if (this.#used + room > this.#block.length) {
      this.#block = new Uint8Array(Math.max(BLOCK_BYTES, room));
      this.#used = 0;
    }
    const block = this.#block;
    const at = writeRow(values, block, this.#used);
    this.#blocks.push(block);
    this.#starts.push(this.#used);
    this.#ends.push(at);
    this.bytes += at - this.#used;
    this.#used = at;
  }

  /** The row's values, each after a tab. */
  text(row: number): string {
    return decoder.decode(this.#bytes(row));
  }

  /** Plain decimals are read straight from the bytes, which spares a string for each. */
  values(row: number): number[] {
    const bytes = this.#bytes(row);
    const values: number[] = [];
    let text: string | undefined;
    for (let at = 0; at < bytes.length;) {
      const from = ++at;
      let digits = 0;
      let scale = 0;
      for (; at < bytes.length && bytes[at] !== TAB; at++) {
        const digit = (bytes[at] ?? NaN) - ZERO;
        if (digit === POINT - ZERO) scale = 1;
        else {
          digits = digit >= 0 && digit <= 9 ? digits * 10 + digit : NaN;
          scale *= 10;
        }
      }
      // Up to 15 digits both numbers are exact, and so their quotient is the one that `Number` gives.
      const exact = at - from <= 15 && !Number.isNaN(digits);
      values.push(exact ? digits / (scale || 1) : Number((text ??= decoder.decode(bytes)).slice(from, at)));
    }
    return values;
  }

  #bytes(row: number): Uint8Array {
    return this.#blocks[row]?.subarray(this.#starts[row], this.#ends[row]) ?? new Uint8Array();
  }
}
