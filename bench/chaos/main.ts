import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { z } from 'zod';
import { check } from './check.js';
import { loadEvidence, tally } from './evidence.js';
import { figuresOf } from './figures.js';
import { breakage, brokenBuild } from './sabotage.js';

const SHOWN_PER_RULE = 10;

const options = z.object({
  seed: z.coerce.number().int(),
  runs: z.coerce.number().int().min(20),
  out: z.string(),
  break: z.array(breakage).default([]),
  check: z.string().optional(),
  json: z.boolean().default(false),
});
type Options = z.infer<typeof options>;

function readOptions(): Options {
  const command: Command = new Command('npm run chaos --')
    .description('Run analyses while things break, and check that none is lost, doubled or leaked.')
    .option('--seed <number>', 'the seed of the scenario', '1')
    .option('--runs <number>', 'how many analyses; at least 20', '500')
    .option('--out <folder>', 'where the round gets a folder for its evidence', 'results')
    .option('--break <what...>', `run with a broken copy of the build: ${breakage.options.join(', ')}`)
    .option('--check <folder>', 'check the evidence of an earlier round, and run none')
    .option('--json', 'print the figures and violations as JSON')
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2));
  const parsed = options.safeParse(command.parse().opts());
  return parsed.success ? parsed.data : command.error(z.prettifyError(parsed.error));
}

/** The round has a process of its own, so that a broken build is broken in the users' library too, and never here. */
async function play({ seed, runs, out, break: breakages }: Options): Promise<string> {
  await mkdir(out, { recursive: true });
  const folder = await mkdtemp(resolve(out, `chaos-${seed}-`));
  const dist =
    breakages.length > 0
      ? await brokenBuild(join(folder, 'broken'), breakages)
      : fileURLToPath(new URL('../../', import.meta.url));
  const args = [join(dist, 'bench/chaos/play.js'), String(seed), String(runs), folder];
  const round = spawn(process.execPath, args, { stdio: ['ignore', 2, 2] });
  process.once('SIGTERM', () => round.kill());
  await once(round, 'exit');
  if (round.exitCode === 0) return folder;
  console.error(`The round did not finish. Its logs are in ${folder}.`);
  return process.exit(3);
}

const chosen = readOptions();
const folder = chosen.check ?? (await play(chosen));
const evidence = await loadEvidence(folder);
const [figures, objections] = [figuresOf(evidence), check(evidence)];
process.exitCode = objections.length > 0 ? 1 : 0;

if (chosen.json) console.log(JSON.stringify({ folder, figures, objections }));
else {
  for (const [name, value] of Object.entries(figures)) {
    const parts = typeof value === 'number' ? [value] : Object.entries(value).map(([key, n]) => `${key}: ${n}`);
    console.log(`${name.padEnd(12)}${parts.join(', ')}`);
  }
  for (const [name, count] of Object.entries(tally(objections.map(({ rule }) => rule)))) {
    console.log(`\nThe rule "${name}" is violated (${count}):`);
    const own = objections.filter(({ rule }) => rule === name);
    for (const { message } of own.slice(0, SHOWN_PER_RULE)) console.log(`  ${message}`);
  }
  console.log(`\n${objections.length > 0 ? 'FAILED' : 'Passed'}. The evidence is in ${folder}.`);
}
