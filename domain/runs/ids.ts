import { z } from 'zod';

/** Run, batch and upload ids become store keys, so they hold nothing that a path could misread. */
export const id = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,127}$/, 'must be letters, digits, dots, dashes or underscores');

const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';

/** An id that says what it is, such as `run-GSE42872-4k9x0c2mfa`. `words` must be public. */
export function newId(...words: string[]): string {
  const random = [...crypto.getRandomValues(new Uint8Array(10))].map((byte) => ALPHABET[byte % ALPHABET.length]);
  return [...words, random.join('')].join('-');
}
