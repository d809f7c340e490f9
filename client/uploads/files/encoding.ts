import { isAscii } from 'node:buffer';
import iconv from 'iconv-lite';
import { detect } from 'jschardet';
import { refusal } from '../../../domain/reading/problem.js';
import { joined, peek, type Bytes } from './bytes.js';

const detectEncodings = ['utf-8', 'utf-8-sig', 'utf-16', 'utf-16-le', 'utf-16-be', 'utf-32', 'windows-1252'];
/** The first line that is not ASCII decides, so that a stray byte further down cannot change how it reads. */
const FIRST_NON_ASCII = /[\x80-\xff][\t -\xff]*/;

/** jschardet misjudges unmarked UTF-16 that is mostly digits, as binary or by its byte order. iconv-lite does not. */
const encodingOf = (sample: string): string =>
  (detect(sample, { detectEncodings }).encoding ?? 'utf-16').replace(/-(?:le|be|sig)$/i, '');

async function* decode(bytes: Bytes, encoding: string, notes: string[]): AsyncGenerator<string> {
  if (encoding === 'Windows-1252') notes.push('The file is not UTF-8, so it is read as Windows-1252.');
  const damaged = `Some bytes are not ${encoding.toUpperCase()}, as the rest of the file is, and are read as "\ufffd".`;
  const decoder = iconv.getDecoder(encoding);
  for await (const chunk of bytes) {
    const text = decoder.write(chunk);
    if (text.includes('\ufffd') && !notes.includes(damaged)) notes.push(damaged);
    yield text;
  }
  yield decoder.end() ?? '';
}

/** Text in UTF-8, UTF-16 or Windows-1252. `start` is the beginning of `bytes`. */
export async function* decoded(start: Buffer, bytes: Bytes, notes: string[]): AsyncGenerator<string> {
  // UTF-16 and binary files have many zero bytes. A single one is a stray.
  if (start.indexOf(0) !== start.lastIndexOf(0)) {
    const encoding = encodingOf(start.toString('latin1'));
    if (/\0.*\0|\p{Co}/su.test(iconv.decode(start, encoding)))
      throw refusal('The file is neither text nor an xlsx workbook.');
    yield* decode(bytes, encoding, notes);
    return;
  }
  for await (const chunk of bytes) {
    if (isAscii(chunk)) yield chunk.toString();
    else {
      const rest = await peek(joined([chunk], bytes), chunk.length + 1024);
      yield* decode(rest.bytes, encodingOf(FIRST_NON_ASCII.exec(rest.start.toString('latin1'))?.[0] ?? ''), notes);
    }
  }
}
