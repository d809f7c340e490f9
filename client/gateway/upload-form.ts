import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Multipart } from '@fastify/multipart';
import type { FastifyRequest } from 'fastify';
import { parseInput } from '../../domain/errors.js';
import { InvalidInputError, LimitError, type UploadRequest } from '../index.js';
import { uploadOptions } from './schemas.js';

const FORM =
  'An upload is multipart/form-data with the file `matrix`, and optionally the file `samples` and the JSON field `options`, each once.';
const OPTIONS_BYTES = 1024 * 1024;

function jsonIn(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    throw new InvalidInputError('`options` is not valid JSON.');
  }
}

async function* partsOf(request: FastifyRequest, fileSize: number): AsyncIterable<Multipart> {
  try {
    yield* request.parts({ limits: { fileSize, fieldSize: OPTIONS_BYTES } });
  } catch {
    throw new InvalidInputError(`The form is malformed or cut short. ${FORM}`);
  }
}

/** Streams a form's files into `folder`, under names of our own. The caller's file names are never read. */
export async function receiveForm(request: FastifyRequest, folder: string, mostBytes: number): Promise<UploadRequest> {
  if (!request.isMultipart()) throw new InvalidInputError(FORM);
  const files: { matrix?: string; samples?: string } = {};
  let options: unknown;
  try {
    for await (const part of partsOf(request, mostBytes)) {
      const name = part.fieldname;
      if (part.type === 'field' && name === 'options' && options === undefined) options = jsonIn(part.value);
      else if (part.type === 'file' && (name === 'matrix' || name === 'samples') && !files[name]) {
        const { file } = part;
        const tooLarge = new LimitError('size', `A file can have at most ${mostBytes} bytes.`);
        // The parser would read on to the end of the file, however far that is.
        file.once('limit', () => process.nextTick(() => file.destroy()));
        await pipeline(file, createWriteStream((files[name] = join(folder, name)), { mode: 0o600 })).catch(
          (error: unknown) => {
            if (file.truncated) throw tooLarge;
            throw error instanceof Error && 'syscall' in error
              ? error
              : new InvalidInputError('The form is cut short.');
          },
        );
        if (file.truncated) throw tooLarge;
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
