const BLOCK_BYTES = 1 << 20;
/** The longest number, -0.0000012345678901234567, and its tab. */
const CELL_BYTES = 26;
const TAB = 9;
const POINT = 46;
const ZERO = 48;

const decoder = new TextDecoder();

/** The shortest form. `String` gives the same, but its cache keeps millions of dead strings in memory. */
export const formatValue = (value: number): string => (Number.isNaN(value) ? 'NA' : JSON.stringify(value));

const DIGITS = Array.from({ length: 1000 }, (_, number) => String(number).padStart(3, '0'));
const LAST_DIGITS = DIGITS.map((digits) => digits.replace(/0+$/, ''));

/** A logarithm to 6 decimals, or NA if there is none. Looking digits up is much faster than printing a fraction. */
export function formatRounded(value: number): string {
  if (!Number.isFinite(value)) return 'NA';
  const millionths = Math.round(Math.abs(value) * 1e6);
  const whole = `${value < 0 && millionths > 0 ? '-' : ''}${(millionths / 1e6) | 0}`;
  const high = ((millionths / 1000) | 0) % 1000;
  const low = millionths % 1000;
  if (low > 0) return `${whole}.${DIGITS[high]}${LAST_DIGITS[low]}`;
  return high > 0 ? `${whole}.${LAST_DIGITS[high]}` : whole;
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
    let at = this.#used;
    for (let index = 0; index < values.length; index++) {
      const value = values[index] ?? NaN;
      block[at++] = TAB;
      if (value >= 0 && value < 1e9 && Number.isInteger(value)) {
        // Counts are written digit by digit, which spares a string for each.
        for (let unit = 1; unit === 1 || unit <= value; unit *= 10) at++;
        for (let rest = value | 0, digit = at - 1; digit === at - 1 || rest > 0; rest = (rest / 10) | 0)
          block[digit--] = ZERO + (rest % 10);
      } else {
        const text = formatValue(value);
        for (let letter = 0; letter < text.length; letter++) block[at++] = text.charCodeAt(letter);
      }
    }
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
