#!/usr/bin/env node
import { Interrupted } from './failure.js';
import { EXIT } from './output.js';
import { runCommand } from './run-command.js';

const { stdout, stderr, env } = process;
// A reader that stops early, such as `head`, is no reason to skip a clean shutdown.
for (const stream of [stdout, stderr]) stream.on('error', () => {});

// The first signal asks for an orderly end, and a second one ends the process at once.
const stop = new AbortController();
const interrupt = (): void =>
  stop.signal.aborted ? process.exit(EXIT.interrupted) : stop.abort(new Interrupted('Interrupted.'));
process.on('SIGINT', interrupt).on('SIGTERM', interrupt);

const status = await runCommand(process.argv.slice(2), { stdout, stderr, env, signal: stop.signal });

// Whatever is still pending was interrupted on purpose, so the process ends once its output is written.
await Promise.all([stdout, stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))));
process.exit(status);
