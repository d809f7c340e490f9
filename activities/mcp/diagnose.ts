import type { McpCheck, McpDiagnosis } from '../../domain/tools/diagnosis.js';
import { liveToolDefinitions, type LiveToolCall, type ToolName } from '../../domain/tools/live-tools.js';
import { ask } from './ask.js';
import { changedArguments } from './changed-arguments.js';
import type { Deadline } from './deadline.js';
import { asFailure } from './failure.js';
import { missingTool } from './read-error.js';
import { remedies } from './remedies.js';
import type { ListedTool } from './shapes.js';
import type { Supervisor } from './supervisor.js';

type Finding = Omit<McpCheck, 'name' | 'ms'>;

/** Questions to which every release of Reactome has an answer. */
const samples: { [Name in ToolName]: LiveToolCall<Name> } = {
  reactome_search: { name: 'reactome_search', arguments: { query: 'apoptosis' } },
  reactome_get_pathway: { name: 'reactome_get_pathway', arguments: { id: 'R-HSA-109582' } },
  reactome_analyze_identifiers: {
    name: 'reactome_analyze_identifiers',
    arguments: { identifiers: ['TP53', 'MDM2', 'CDKN1A'] },
  },
  reactome_database_info: { name: 'reactome_database_info', arguments: {} },
  reactome_species: { name: 'reactome_species', arguments: {} },
};

const failed = (code: keyof typeof remedies, message: string): Finding => ({
  ok: false,
  code,
  message,
  remedy: remedies[code],
});

async function check(name: string, examine: () => Promise<Finding>): Promise<McpCheck> {
  const started = performance.now();
  const finding = await examine().catch((error) => failed(asFailure(error).code, asFailure(error).forOperator));
  return { name, ...finding, ms: Math.round(performance.now() - started) };
}

/** Tries the connection that calls use, then the tool list, then each of the five tools. */
export async function diagnose(supervisor: Supervisor, deadline: Deadline): Promise<McpDiagnosis> {
  const toolsWrapped = liveToolDefinitions.length;
  let server: McpDiagnosis['server'];
  const connection = await check('connection', async () => {
    ({ server } = await supervisor.connectChecked(deadline));
    return { ok: true, message: `Connected to ${server?.name} ${server?.version}.` };
  });
  if (!connection.ok) {
    const skipped = ['tools', ...Object.keys(samples)].map((name): McpCheck => ({
      name,
      ok: false,
      code: 'not_checked',
      message: 'Not checked: there is no connection.',
    }));
    return { toolsWrapped, checks: [connection, ...skipped] };
  }

  let listed: ListedTool[] | undefined;
  const mismatches = new Map<ToolName, Finding>();
  const tools = await check('tools', async () => {
    listed = await supervisor.listTools(deadline);
    for (const { name, inputSchema } of liveToolDefinitions) {
      const mismatch = compare(name, inputSchema, listed);
      if (mismatch) mismatches.set(name, mismatch);
    }
    const [first] = mismatches.values();
    if (first) return { ...first, message: `Stale build: no match for ${[...mismatches.keys()].join(', ')}.` };
    return { ok: true, message: `${listed.length} tools exposed, ${toolsWrapped} wrapped.` };
  });

  const calls = Object.values(samples).map((call) =>
    check(call.name, async () => mismatches.get(call.name) ?? tryTool(supervisor, call, deadline)),
  );
  const checks = [connection, tools, ...(await Promise.all(calls))];
  return { server, toolsExposed: listed?.length, toolsWrapped, checks };
}

function compare(name: ToolName, ourSchema: unknown, listed: ListedTool[]): Finding | undefined {
  const theirs = listed.find((tool) => tool.name === name);
  if (!theirs) return failed('missing_tool', missingTool(name).message);
  const changes = changedArguments(ourSchema, theirs.inputSchema);
  if (changes.length === 0) return undefined;
  return failed('changed_arguments', `The server's ${name} has changed arguments: ${changes.join(', ')}.`);
}

async function tryTool(supervisor: Supervisor, call: LiveToolCall, deadline: Deadline): Promise<Finding> {
  const { outcome, model } = await ask(supervisor, call, deadline);
  if (outcome === 'invalid') return failed('changed_arguments', model);
  if (outcome === 'not_found')
    return failed('known_entry_missing', `A question with a known answer got none. ${model}`);
  return { ok: true, message: 'Answered.', bytes: Buffer.byteLength(model) };
}
