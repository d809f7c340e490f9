import { DEFAULT_INHERITED_ENV_VARS } from '@modelcontextprotocol/sdk/client/stdio.js';

const serverSettings = [
  'REACTOME_BASE_URL',
  'REACTOME_CONTENT_SERVICE_URL',
  'REACTOME_ANALYSIS_SERVICE_URL',
  'LOG_LEVEL',
  'MCP_TOOL_GROUPS',
  'MCP_MAX_ANALYSIS_IDENTIFIERS',
  'MAX_TOOL_RESPONSE_CHARS',
];
const proxies = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);
const network = ['NODE_USE_ENV_PROXY', 'NODE_EXTRA_CA_CERTS', 'NODE_USE_SYSTEM_CA', 'SSL_CERT_FILE', 'SSL_CERT_DIR'];
const forwarded = [...DEFAULT_INHERITED_ENV_VARS, ...serverSettings, ...proxies, ...network];

/** An allow-list: the worker's environment also holds the keys to Temporal and the store. */
export const childEnvironment = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(forwarded.filter((name) => env[name] !== undefined).map((name) => [name, env[name]]));
