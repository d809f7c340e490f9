import { page, serviceError, type ToolText } from './tools.js';

/** The members of a JSON-RPC reply besides its id; under a fault they need not be valid. */
export type RpcReply = Record<string, unknown>;

export const textReply = ({ text, isError }: ToolText): RpcReply => ({
  result: { content: [{ type: 'text', text }], isError },
});

interface FaultContext {
  tool: string;
  service: string;
  token: string;
  /** What the call would have been answered with. */
  text: string;
}

const html = (title: string): string => `<html>\n<body>${title} (sandbox output)</body>\n</html>`;
const failure = (text: string): RpcReply => textReply({ text, isError: true });
const htmlStatus = (status: number) => (call: FaultContext) =>
  failure(`${call.service} Service error ${status}: ${html('No')}`);

const emptyBodies: Record<string, string[]> = {
  reactome_search: ['## Search Results', '**Found:** 0 results'],
  reactome_get_pathway: ['## undefined', '**Stable ID:** undefined'],
  reactome_analyze_identifiers: ['## Analysis Result', '**Token:** undefined', '**Pathways found:** 0'],
  reactome_database_info: ['## Reactome Database Info', '**Version:** '],
  reactome_species: ['## Reactome Species', '**Total:** 0'],
};

/** Faults that replace the reply to a tool call. */
export const replyFaults: Record<string, (call: FaultContext) => RpcReply> = {
  'upstream-400': ({ service }) => textReply(serviceError(service, 400, 'Cannot parse the request')),
  'upstream-403': htmlStatus(403),
  'upstream-404': htmlStatus(404),
  'upstream-429': htmlStatus(429),
  'upstream-500': ({ service, token }) => textReply(serviceError(service, 500, `Could not store ${token}`)),
  'upstream-refused': () => failure('fetch failed'),
  'upstream-html': ({ tool }) =>
    tool === 'reactome_database_info'
      ? textReply(page('## Reactome Database Info', `**Version:** ${html('Back soon')}`))
      : failure("Unexpected token '<', sandbox output is not valid JSON"),
  'upstream-empty': ({ tool }) => textReply(page(...(emptyBodies[tool] ?? []))),
  'wrong-path': ({ service }) => textReply(serviceError(service, 404, 'No such endpoint')),
  'no-token': ({ text, token }) => textReply({ text: text.replace(token, 'undefined') }),
  'token-everywhere': ({ text, token }) =>
    textReply({ text: `${text}\nSee /PathwayBrowser/#/ANALYSIS=${token}\nSaved as ${decodeURIComponent(token)}` }),
  'odd-error': ({ token }) => failure(`The sandbox tripped over ${token}`),
  'rpc-error': ({ token }) => ({ error: { code: -32603, message: `The sandbox tripped over ${token}` } }),
  'bad-arguments': () => failure('MCP error -32602: Input validation error: the sandbox wants something else'),
  long: ({ text }) => textReply({ text: text + '\n- "β-catenin" 🧬'.repeat(5000) }),
  oversized: () => textReply({ text: 'x'.repeat(11 * 1024 * 1024) }),
  'string-result': ({ text }) => ({ result: text }),
  'null-result': () => ({ result: null }),
  'list-result': ({ text }) => ({ result: [text] }),
  'no-content': () => ({ result: {} }),
  'empty-content': () => ({ result: { content: [] } }),
  'string-content': ({ text }) => ({ result: { content: text } }),
  'textless-block': () => ({ result: { content: [{ type: 'text', text: 7 }] } }),
  'image-block': () => ({ result: { content: [{ type: 'image', data: '', mimeType: 'image/png' }] } }),
};

/** Faults in how the server behaves; `server.ts` implements them. */
export const behaviourFaults = [
  'die-at-start',
  'reject-handshake',
  'ignore-handshake',
  'tools-not-a-list',
  'endless-tools',
  'renamed-argument',
  'die',
  'hang',
  'freeze',
  'late',
  'noise',
];
