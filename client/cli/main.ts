#!/usr/bin/env node
import { CommanderError } from 'commander';
import { InvalidInputError } from '../../domain/errors.js';
import { reportFailure } from './failure.js';
import { createProgram } from './program.js';

// A reader that has had enough, such as `head`, is no reason to abandon a clean shutdown.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await createProgram().parseAsync();
} catch (error) {
  const isUsage = error instanceof CommanderError;
  if (!isUsage || error.exitCode !== 0) {
    const usage =
      isUsage && (error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, ''));
    process.exitCode = reportFailure(
      usage ? new InvalidInputError(`${usage}\nSee --help.`) : error,
      process.argv.includes('--json'),
    );
  }
}

// Whatever is still pending was interrupted on purpose, so the process ends once its output has gone out.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
);
process.exit();
