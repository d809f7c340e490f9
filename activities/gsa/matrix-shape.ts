import { StringDecoder } from 'node:string_decoder';
import { RunFailure } from '../../domain/runs/failure.js';
import { TransientError } from './classify.js';
import { isHtml } from './replies.js';

const NOT_A_NUMBER = /\t(?![+-]?\.?\d)/g;

function tabsIn(line: string): number {
  let tabs = 0;
  for (let at = line.indexOf('\t'); at >= 0; at = line.indexOf('\t', at + 1)) tabs += 1;
  return tabs;
}

/** Learns a downloaded matrix's header and size as it streams past, and stops one that is not whole. */
export class MatrixShape {
  columns: string[] = [];
  rows = 0;
  gaps = 0;
  endsInNewline = false;
  #shortRow = false;

  constructor(private readonly mostBytes: number) {}

  async *watch(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    const decoder = new StringDecoder();
    let [bytes, partial] = [0, ''];
    for await (const chunk of chunks) {
      if ((bytes += chunk.length) > this.mostBytes) {
        throw new RunFailure('unusable_matrix', 'The matrix is larger than REACTOME_FLOW_MAX_MATRIX_MB.');
      }
      const lines = decoder.write(chunk).split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      for (const line of lines) this.#take(line);
      yield chunk;
    }
    this.endsInNewline = partial === '';
    this.#take(partial);
    if (this.#shortRow || this.rows === 0) throw new TransientError('The downloaded matrix was cut short.');
  }

  #take(line: string): void {
    if (line.trim() === '') return;
    if (this.columns.length === 0) {
      if (isHtml(line)) throw new TransientError('ReactomeGSA answered download with an HTML page.', { outage: true });
      this.columns = line.replace(/\r$/, '').split('\t').slice(1);
      if (this.columns.length > 0) return;
      throw new TransientError('ReactomeGSA answered download with text that is no table.', { unexpectedShape: true });
    }
    // A short row is a truncated download if it is the last, and a malformed matrix if more follow.
    const cells = tabsIn(line);
    if (this.#shortRow || cells > this.columns.length) {
      throw new RunFailure('unusable_matrix', 'The rows of the matrix do not have one value for each sample.');
    }
    this.#shortRow = cells < this.columns.length;
    this.rows += 1;
    this.gaps += line.match(NOT_A_NUMBER)?.length ?? 0;
  }
}
