import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';
import { refusal } from '../../../domain/reading/problem.js';
import type { Bytes } from './bytes.js';

/** UTF-16 shows in its byte order mark or, without one, in the zero byte of every ASCII character. */
function wideEncoding(start: Buffer): 'utf-16le' | 'utf-16be' | 'utf-32le' | undefined {
  const mark = start.toString('hex', 0, 4);
  if (mark === 'fffe0000') return 'utf-32le';
  const zeros = (parity: number): number => start.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  if (mark.startsWith('fffe') || (zeros(1) > start.length / 4 && zeros(0) < start.length / 16)) return 'utf-16le';
  if (mark.startsWith('feff') || (zeros(0) > start.length / 4 && zeros(1) < start.length / 16)) return 'utf-16be';
  return undefined;
}

/** Where a UTF-8 character that may go on in the next chunk begins. */
function lastBoundary(chunk: Buffer): number {
  const tail = Math.max(0, chunk.length - 3);
  const lead = chunk.subarray(tail).findLastIndex((byte) => byte >= 0xc0);
  return lead < 0 ? chunk.length : tail + lead;
}

/** Text in UTF-8 or UTF-16. Bytes that are neither are Windows-1252, which `notes` then says. */
export async function* decoded(start: Buffer, bytes: Bytes, notes: string[]): AsyncGenerator<string> {
  const wide = wideEncoding(start);
  if (wide) {
    const decoder = iconv.getDecoder(wide);
    for await (const chunk of bytes) yield decoder.write(chunk);
    yield decoder.end() ?? '';
    return;
  }
  if (start.filter((byte) => byte < 9 || (byte > 13 && byte < 26)).length > Math.max(2, start.length / 25)) {
    throw refusal('The file is neither text nor an xlsx workbook.');
  }
  let isUnicode = true;
  const decode = (whole: Buffer): string => {
    if (isUnicode && !isUtf8(whole)) {
      isUnicode = false;
      notes.push('The file is not UTF-8, so it is read as Windows-1252.');
    }
    return isUnicode ? whole.toString() : iconv.decode(whole, 'windows-1252');
  };
  let held: Buffer = Buffer.alloc(0);
  let skip = start.toString('hex', 0, 3) === 'efbbbf' ? 3 : 0;
  for await (const chunk of bytes) {
    const pending = (held.length > 0 ? Buffer.concat([held, chunk]) : chunk).subarray(skip);
    const boundary = lastBoundary(pending);
    [held, skip] = [pending.subarray(boundary), 0];
    yield decode(pending.subarray(0, boundary));
  }
  yield decode(held);
}
