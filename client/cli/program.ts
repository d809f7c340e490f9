import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import { z } from 'zod';
import { parseInput } from '../../domain/errors.js';
import { Interrupted, reportFailure, verdictOn } from './failure.js';
import { requestFlags } from './flags.js';
import { commandFlags, type Handler } from './invocation.js';
import { checkOutFolder } from './out-folder.js';
import { print } from './output.js';

type Fields = () => Record<string, unknown>;

/** The first signal asks for an orderly end, and a second one ends the process at once. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  const interrupt = (): void =>
    controller.signal.aborted ? process.exit(130) : controller.abort(new Interrupted('Interrupted.'));
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  return controller.signal;
}

/** Handlers are loaded when they run, so that `--help` costs no more than this file. */
function handle(command: Command, load: () => Promise<Handler>, fields: Fields = () => ({}), rejects = false): void {
  command.action(async () => {
    const flags = parseInput(commandFlags, command.optsWithGlobals());
    const onFailure: Record<string, unknown> = {};
    try {
      if (flags.out !== undefined) checkOutFolder(flags.out);
      const output = await (
        await load()
      )({ args: command.args, flags, fields: fields(), env: process.env, signal: interruption(), onFailure });
      if (output) print(output, flags.json ?? false);
      process.exitCode = output?.exit;
    } catch (error) {
      const verdict = rejects && Object.keys(onFailure).length === 0 ? verdictOn(error) : onFailure;
      process.exitCode = reportFailure(error, flags.json ?? false, verdict);
    }
  });
}

const OUT = ['--out <dir>', 'write the report and the tables into this folder'] as const;
const DETACH = ['--detach', 'start it, print its id and return'] as const;
const TOP = ['--top <n>', 'how many pathways to show (20)'] as const;

function addRunCommands(program: Command): void {
  const runs = (): Promise<typeof import('./commands/runs.js')> => import('./commands/runs.js');
  const add = (usage: string, help: string): Command => program.command(usage).description(help).helpGroup('Analyses:');

  handle(
    add('demo', 'run a whole analysis offline, on the sandbox').option(...OUT),
    async () => (await import('./commands/demo.js')).demo,
  );

  const run = add('run [accession]', 'analyse a public dataset or your own matrix')
    .option('--request <file>', 'a request in JSON, with one dataset or several')
    .option(...OUT)
    .option(...TOP)
    .option(...DETACH);
  handle(
    run,
    async () => (await runs()).run,
    requestFlags(run, 'source', 'files', 'design', 'options', 'reading'),
    true,
  );

  handle(add('status <id>', 'show where a run or a batch stands'), async () => (await runs()).status);
  handle(
    add('wait <id>', 'carry a run or a batch on to its end')
      .option(...OUT)
      .option(...TOP),
    async () => (await runs()).wait,
  );
  const audience = new Option('--for <audience>', 'whose view to print').choices(['model', 'user']);
  handle(
    add('result <id>', 'show the result of a run or a batch')
      .addOption(audience)
      .option(...OUT)
      .option(...TOP),
    async () => (await runs()).result,
  );
  handle(add('cancel <id>', 'stop a run or a batch'), async () => (await runs()).cancel);
  handle(add('delete <id>', 'erase the data of a run or a batch now'), async () => (await runs()).erase);

  const list = add('list', 'list runs, newest first');
  for (const name of ['stage', 'outcome', 'reason', 'method', 'source', 'accession', 'release', 'batch', 'owner']) {
    list.option(`--${name} <${name}>`, `only runs with this ${name}`);
  }
  list.option('--limit <n>', 'at most this many (50)', Number);
  handle(
    list,
    async () => (await runs()).list,
    () => z.record(z.string(), z.unknown()).parse(list.opts()),
  );
}

function addBatchCommands(program: Command): void {
  const batches = (): Promise<typeof import('./commands/batches.js')> => import('./commands/batches.js');
  const add = (usage: string, help: string): Command =>
    program.command(usage).description(help).helpGroup('Batches and reruns:');

  const batch = add(
    'batch <file> [accession]',
    'run each row of a table, JSON or contrasts file; flags fill empty cells',
  )
    .option('--accession <accession>', 'the dataset of rows that name none')
    .option('--dry-run', 'check the rows and start nothing')
    .option(...OUT)
    .option(...DETACH);
  const defaults = requestFlags(batch, 'source', 'files', 'design', 'options', 'reading');
  handle(
    batch,
    async () => (await batches()).batch,
    () => ({ ...defaults(), ...z.object({ accession: z.string().optional() }).parse(batch.opts()) }),
    true,
  );
  handle(add('pause <batch>', 'start no more rows of a batch'), async () => (await batches()).pause);
  handle(add('resume <batch>', 'go on with a paused batch'), async () => (await batches()).resume);

  const rerun = add('rerun [id]', 'run a run or a batch again, from its record')
    .option('--failed', "only a batch's retryable failures")
    .option('--older-than <release>', 'instead of an id: every complete run of an older release')
    .option(...OUT)
    .option(...DETACH);
  handle(
    rerun,
    async () => (await import('./commands/reruns.js')).rerun,
    requestFlags(rerun, 'options', 'files', 'reading'),
  );
  handle(
    add('diff <before> <after>', 'show what changed between two runs'),
    async () => (await import('./commands/reruns.js')).diff,
  );
}

function addLookupCommands(program: Command): void {
  const lookups = (): Promise<typeof import('./commands/lookups.js')> => import('./commands/lookups.js');
  const add = (usage: string, help: string): Command =>
    program.command(usage).description(help).helpGroup('Looking things up:');

  const search = add('search <words...>', 'find public datasets by the words of their titles').option(
    '--species <name>',
    'Homo sapiens by default',
  );
  handle(search, async () => (await lookups()).search);
  const describe = add('describe <accession>', "show a public dataset's factors and levels");
  handle(describe, async () => (await lookups()).describe, requestFlags(describe, 'source'));
  handle(add('methods', 'show the methods and their parameters'), async () => (await lookups()).methods);
  const inspect = add('inspect <file>', 'show how a file is read; needs no server');
  handle(
    inspect,
    async () => (await import('./commands/inspect.js')).inspect,
    requestFlags(inspect, 'inspecting', 'reading'),
  );
  handle(
    add('tool <name> [json]', 'call a live Reactome tool'),
    async () => (await import('./commands/tools.js')).tool,
  );
}

function addServiceCommands(program: Command): void {
  const services = (): Promise<typeof import('./commands/services.js')> => import('./commands/services.js');
  const add = (usage: string, help: string): Command =>
    program.command(usage).description(help).helpGroup('Running the service:');
  const listening = (command: Command): Command =>
    command
      .option('--port <port>', "the gateway's port (8460)")
      .option('--host <address>', 'the address to listen on (127.0.0.1)');

  const dev = add('dev', 'embedded Temporal, its UI, a worker and the gateway in one').option(
    '--sandbox',
    'use the offline stand-ins',
  );
  handle(listening(dev), async () => (await services()).dev);
  handle(add('worker', 'a worker for the Temporal at TEMPORAL_ADDRESS'), async () => (await services()).worker);
  handle(listening(add('gateway', 'the HTTP gateway')), async () => (await services()).gateway);
  handle(
    add('sandbox', 'an offline stand-in for ReactomeGSA').option('--port <port>', 'any free one by default'),
    async () => (await services()).sandbox,
  );
  handle(add('probe', 'check a deployment, through a worker'), async () => (await import('./commands/tools.js')).probe);
}

export function createProgram(): Command {
  const { version } = z
    .object({ version: z.string() })
    .parse(createRequire(import.meta.url)('reactome-flow/package.json'));
  const program = new Command('reactome-flow')
    .description('Durable ReactomeGSA analyses and live Reactome lookups.')
    .version(version)
    .option('--json', 'print one JSON value on stdout')
    .addHelpText(
      'after',
      '\nExit status: 0 success; 1 ended without success; 2 bad usage or input; 3 Temporal or a worker unreachable.',
    )
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  for (const add of [addRunCommands, addBatchCommands, addLookupCommands, addServiceCommands]) add(program);
  return program;
}
