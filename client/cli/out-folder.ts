import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import { codeOf, InvalidInputError } from '../../domain/errors.js';

/** Finds out before the work, and not minutes later, that its results have nowhere to go. It makes no folder. */
export function checkOutFolder(folder: string): void {
  let nearest = resolve(folder);
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  try {
    accessSync(nearest + sep, constants.W_OK);
  } catch (error) {
    const problem = codeOf(error) === 'ENOTDIR' ? 'is a file, not a folder' : `cannot be written to (${codeOf(error)})`;
    throw new InvalidInputError(`--out: ${nearest} ${problem}.`);
  }
}
