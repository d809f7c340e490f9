import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { codeOf } from '../../../domain/errors.js';
import { refusal, tooLarge } from '../../../domain/reading/problem.js';

export type Bytes = AsyncIterable<Buffer>;

/** Takes items until `isEnough`, and returns them with all that follow. Works on a pipe as well as on a file. */
export async function take<T>(
  source: AsyncIterable<T>,
  isEnough: (item: T) => boolean,
): Promise<{ taken: T[]; isAll: boolean; rest: AsyncIterable<T> }> {
  const iterator = source[Symbol.asyncIterator]();
  const rest = { [Symbol.asyncIterator]: () => iterator };
  const taken: T[] = [];
  for (;;) {
    const next = await iterator.next();
    if (!next.done) taken.push(next.value);
    if (next.done || isEnough(next.value)) return { taken, isAll: next.done === true, rest };
  }
}

export async function* joined<T>(first: T[], rest: AsyncIterable<T> | Iterable<T>): AsyncGenerator<T> {
  yield* first;
  yield* rest;
}

/** The first bytes, and the whole stream again. */
export async function peek(bytes: Bytes, length = 1024): Promise<{ start: Buffer; bytes: Bytes }> {
  let size = 0;
  const { taken, rest } = await take(bytes, (chunk) => (size += chunk.length) >= length);
  return { start: Buffer.concat(taken).subarray(0, length), bytes: joined(taken, rest) };
}

export async function* limited(bytes: Bytes, most: number): Bytes {
  let size = 0;
  for await (const chunk of bytes) {
    if ((size += chunk.length) > most) throw tooLarge(most);
    yield chunk;
  }
}

export const isGzip = (start: Buffer): boolean => start[0] === 0x1f && start[1] === 0x8b;
export const isZip = (start: Buffer): boolean => start.toString('latin1', 0, 4) === 'PK\x03\x04';

export async function* gunzipped(bytes: Bytes): Bytes {
  // A failure on either side surfaces when the result is read.
  const inflated: Bytes = pipeline(Readable.from(bytes), createGunzip({ chunkSize: 1 << 16 }), () => {});
  try {
    yield* inflated;
  } catch (error) {
    if (codeOf(error)?.startsWith('Z_')) throw refusal('The gzip file is damaged or cut short.');
    throw error;
  }
}

const OTHER_FORMATS: [string, string][] = [
  ['\xd0\xcf\x11\xe0', 'an old Excel workbook (xls), or one with a password'],
  ['%PDF', 'a PDF document'],
  ['\x89HDF', 'an HDF5 file'],
  ['X\n\0\0', 'an R data file'],
  ['RDX', 'an R data file'],
  ['BZh9', 'compressed with bzip2'],
  ['\xfd7zXZ', 'compressed with xz'],
  ['PK\x03\x04', 'an archive inside an archive'],
  ['\x1f\x8b', 'an archive inside an archive'],
  ['%%MatrixMarket', 'a sparse Matrix Market file'],
  ['<!DOCTYPE', 'a web page'],
  ['<!doctype', 'a web page'],
  ['<html', 'a web page'],
  ['<?xml', 'an XML document'],
  ['version https://git-lfs', 'a Git LFS pointer to the real file'],
];

export function refuseOtherFormats(start: Buffer): void {
  const text = start.toString('latin1');
  const format = OTHER_FORMATS.find(([magic]) => text.startsWith(magic))?.[1];
  if (format) throw refusal(`The file is ${format}. Save the table as xlsx, CSV or tab-separated text.`);
}
