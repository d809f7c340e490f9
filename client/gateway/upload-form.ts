import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { FastifyRequest } from 'fastify';
import { parseInput } from '../../domain/errors.js';
import { InvalidInputError, LimitError, type UploadRequest } from '../index.js';
import { uploadOptions } from './schemas.js';

const FORM =
  'An upload is multipart/form-data with the file `matrix`, and optionally the file `samples` and the JSON field `options`, each once.';
const OPTIONS_BYTES = 1024 * 1024;

function jsonIn(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value.trim() || '{}') : value;
  } catch {
    throw new InvalidInputError('`options` is not valid JSON.');
  }
}

/** Whatever the parser throws is the form's fault. */
async function* parsed<T>(items: AsyncIterable<T>): AsyncIterable<T> {
  try {
    yield* items;
  } catch {
    throw new InvalidInputError(`The form is malformed or cut short. ${FORM}`);
  }
}

/** The parser's own limit would read on to the end of the file, however far that is. */
async function* upTo(maxBytes: number, file: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of parsed(file)) {
    if ((bytes += chunk.length) > maxBytes) throw new LimitError('size', `A file can have at most ${maxBytes} bytes.`);
    yield chunk;
  }
}

/** Streams a form's files into `folder`, under names of our own. The caller's file names are never read. */
export async function receiveForm(request: FastifyRequest, folder: string, maxBytes: number): Promise<UploadRequest> {
  if (!request.isMultipart()) throw new InvalidInputError(FORM);
  const files: { matrix?: string; samples?: string } = {};
  let options: unknown;
  try {
    for await (const part of parsed(request.parts({ limits: { fileSize: Infinity, fieldSize: OPTIONS_BYTES } }))) {
      const name = part.fieldname;
      if (name === 'options' && options === undefined)
        options = jsonIn(part.type === 'field' ? part.value : await text(upTo(OPTIONS_BYTES, part.file)));
      else if (part.type === 'file' && (name === 'matrix' || name === 'samples') && !files[name]) {
        files[name] = join(folder, name);
        await writeFile(files[name], upTo(maxBytes, part.file), { mode: 0o600 });
      } else throw new InvalidInputError(FORM);
    }
  } finally {
    // Many clients read no answer until they have sent everything.
    request.raw.unpipe().resume();
  }
  const { matrix, samples } = files;
  if (matrix === undefined) throw new InvalidInputError(FORM);
  return { ...parseInput(uploadOptions, options ?? {}), matrix, samples };
}
