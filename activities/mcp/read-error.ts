import { z } from 'zod';
import type { LiveToolCall } from '../../domain/tools/live-tools.js';
import { invalid, notFound, type ToolResult } from '../../domain/tools/result.js';
import { McpFailure } from './failure.js';
import { parseJson } from './shapes.js';
import { quote } from './token.js';

const serviceError = z.object({ messages: z.array(z.string()) });

/** The Reactome service behind a tool. */
const serviceOf = ({ name }: LiveToolCall): string =>
  name === 'reactome_analyze_identifiers' ? "Reactome's Analysis Service" : "Reactome's Content Service";

/**
 * Reads the text of an `isError` result, the server's one way to report anything from "no hits" to an outage.
 * Patterns are anchored, since these texts repeat the query. Throws an `McpFailure` when nothing could be looked up.
 */
export function readError(call: LiveToolCall, text: string): ToolResult {
  const [, status, body = ''] = /^(?:Content|Analysis) Service error (\d{3})(?:: ?(.*))?$/s.exec(text) ?? [];
  if (status) return readStatus(call, Number(status), body);

  const refusal = /^(?:MCP error -32602: )+(.*)/s.exec(text)?.[1];
  if (refusal && /^(Tool \S+ (not found|disabled)|Unknown tool)/.test(refusal)) throw missingTool(call.name);
  if (refusal) return invalid(`The MCP server refused the arguments: ${quote(refusal, 600)}`);

  if (/^(fetch failed|terminated)/.test(text)) throw serviceDown(call, 'could not be reached');
  if (text.startsWith("Unexpected token '<'")) throw badServiceAnswer(call, 'an HTML page instead of data');
  if (/^Unexpected |^Cannot read properties|in JSON at position/.test(text)) {
    throw badServiceAnswer(call, 'something that the MCP server could not read');
  }
  throw new McpFailure('server_error', 'The MCP server reported an error of an unknown kind.');
}

function readStatus(call: LiveToolCall, status: number, body: string): ToolResult {
  const service = serviceOf(call);
  const messages = serviceError.safeParse(parseJson(body)).data?.messages;
  if (status === 404) {
    // A proxy or a wrong base path answers 404 too. Only the service's own sentence means that it looked.
    const says = (pattern: RegExp): boolean => messages?.some((message) => pattern.test(message)) ?? false;
    if (call.name === 'reactome_search' && says(/^No entries found for query/)) {
      return notFound(`Reactome was searched and has no entry matching ${JSON.stringify(call.arguments.query)}.`);
    }
    if (call.name === 'reactome_get_pathway' && says(/has not been found in the System$/)) {
      return notFound(`Reactome has no entry with the id ${call.arguments.id}.`);
    }
    throw new McpFailure('wrong_service_address', `${service} is not at the address the MCP server uses (HTTP 404).`);
  }
  if (status === 400 && messages && Object.keys(call.arguments).length > 0) {
    return invalid(`${service} refused the arguments (HTTP 400): ${quote(messages.join(' '), 600)}`);
  }
  if (status === 401 || status === 403)
    throw new McpFailure('blocked', `${service} blocked the request (HTTP ${status}).`);
  if (status === 429) throw new McpFailure('rate_limited', `${service} is limiting requests (HTTP 429).`);
  if (status >= 500) throw serviceDown(call, `is failing (HTTP ${status})`);
  throw badServiceAnswer(call, `HTTP ${status}`);
}

function serviceDown(call: LiveToolCall, how: string): McpFailure {
  const code = call.name === 'reactome_analyze_identifiers' ? 'analysis_service_down' : 'content_service_down';
  return new McpFailure(code, `${serviceOf(call)} ${how}.`);
}

export const missingTool = (name: string): McpFailure =>
  new McpFailure('missing_tool', `The MCP server does not offer ${name}.`);

export const badServiceAnswer = (call: LiveToolCall, what: string): McpFailure =>
  new McpFailure('bad_service_answer', `${serviceOf(call)} answered with ${what}.`);
