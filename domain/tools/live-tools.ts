import { z } from 'zod';
import { cutToFit, jsonBytes, MAX_TOOL_BYTES } from './result.js';

const line = (maxLength: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1, 'must not be blank')
    .max(maxLength)
    .refine((text) => !/[\p{Cc}\p{Zl}\p{Zp}]/u.test(text), 'must be one line, without control characters');

const filter = z.array(line(100)).max(10).optional();

// The server joins identifiers into a table unescaped: a separator would add rows or columns, and `#` a header.
const identifier = line(100).regex(/^[^\s,;#][^\s,;]*$/, 'must be one identifier: no space, comma, ; or leading #');

// The server puts the id in a URL path, where `..` would reach another endpoint.
const reactomeId = z
  .string()
  .trim()
  .regex(
    /^(R-[A-Z]{3}-\d{1,12}(-\d{1,4})?(\.\d{1,4})?|\d{1,12})$/,
    'must be a stable id such as "R-HSA-109582" or a database id such as "109582"; reactome_search finds one by name',
  );

/** The tools a model is offered. Each description is spent from its context on every turn, so there are only five. */
export const liveTools = {
  reactome_search: {
    description:
      'Search Reactome for pathways, reactions, proteins and other entries. Returns the name, stable id, type and ' +
      'species of each hit. A filter that would match nothing is ignored.',
    input: z.strictObject({
      query: line(500).describe('Words to search for'),
      species: line(100).optional().describe('Such as "Homo sapiens"'),
      types: filter.describe('Such as "Pathway", "Reaction" or "Protein"'),
      compartments: filter,
      keywords: filter,
      rows: z.int().min(1).max(100).optional().describe('Default 25'),
      cluster: z.boolean().optional().describe('Group hits by type; default true'),
    }),
  },
  reactome_get_pathway: {
    description:
      'Look up one Reactome entry by id. Returns its name, type (not always a pathway) and species, with a summary ' +
      'and references where it has them. Does not list its genes or reactions.',
    input: z.strictObject({ id: reactomeId.describe('Such as "R-HSA-109582"') }),
  },
  reactome_analyze_identifiers: {
    description:
      'Run a pathway over-representation analysis on a list of genes or proteins. Returns the top 15 pathways with ' +
      'p-value and FDR, and how many identifiers went unmatched (not which). Always call this for a gene list: ' +
      'never answer a gene list from retrieved text or from memory.',
    input: z.strictObject({
      identifiers: z.array(identifier).min(1).max(3000).describe('Gene symbols or ids, one per item; 14 KB in all'),
      projection: z.boolean().optional().describe('Map to human pathways; default true'),
      interactors: z.boolean().optional().describe('Include interactors; default false'),
      include_disease: z.boolean().optional().describe('Default true'),
      p_value_threshold: z.number().gt(0).max(1).optional().describe('Default 0.05'),
    }),
  },
  reactome_database_info: {
    description: 'Get the name and current release number of the Reactome database. Returns no release date.',
    input: z.strictObject({}),
  },
  reactome_species: {
    description: 'List species in Reactome with their taxonomy ids. Returns the total and at most the first 50.',
    input: z.strictObject({
      main_only: z.boolean().optional().describe('Only species with curated or inferred pathways; default false'),
    }),
  },
};

export type ToolName = keyof typeof liveTools;

const isToolName = (name: string): name is ToolName => Object.hasOwn(liveTools, name);

export const toolNames = Object.keys(liveTools).filter(isToolName);

/** The five tools with JSON Schema inputs, for any LLM framework. */
export const liveToolDefinitions = toolNames.map((name) => {
  const { description, input } = liveTools[name];
  return { name, description, inputSchema: z.toJSONSchema(input, { io: 'input' }) };
});

type Arguments = { [Name in ToolName]: z.infer<(typeof liveTools)[Name]['input']> };

/** A call as MCP spells it. */
export type LiveToolCall<Names extends ToolName = ToolName> = {
  [Name in Names]: { name: Name; arguments: Arguments[Name] };
}[Names];

const TOO_LARGE = `too large: at most ${MAX_TOOL_BYTES} bytes of JSON. Ask for a shorter list; analysing it in parts would give other p-values`;

/** Generic, so that the compiler can pair a name with its arguments. */
function checkCall<Name extends ToolName>(
  name: Name,
  args: unknown,
): { call: LiveToolCall<Name> } | { error: z.ZodError } {
  const tools: { [Each in ToolName]: { input: z.ZodType<Arguments[Each]> } } = liveTools;
  const parsed = tools[name].input.refine((input) => jsonBytes(input) <= MAX_TOOL_BYTES, TOO_LARGE).safeParse(args);
  return parsed.success ? { call: { name, arguments: parsed.data } } : parsed;
}

const SHOWN_PROBLEMS = 5;

/** Checks what a model wrote. A refusal says enough for the model to correct the call. */
export function parseToolCall(name: string, args: unknown): { call: LiveToolCall } | { invalid: string } {
  if (!isToolName(name)) return { invalid: `There is no such tool. The tools are: ${toolNames.join(', ')}.` };
  const checked = checkCall(name, args ?? {});
  if ('call' in checked) return checked;

  const { issues } = checked.error;
  const problems = issues
    .slice(0, SHOWN_PROBLEMS)
    .map(({ path, message }) => `${z.core.toDotPath(path) || 'arguments'}: ${cutToFit(message, 300)}`);
  if (issues.length > SHOWN_PROBLEMS) problems.push(`and ${issues.length - SHOWN_PROBLEMS} more`);
  const accepted = Object.keys(liveTools[name].input.shape).join(', ') || 'no arguments';
  return { invalid: `Wrong arguments for ${name} (it takes ${accepted}):\n- ${problems.join('\n- ')}` };
}
