import { fileURLToPath } from 'node:url';

// Tests import this file as TypeScript source, but a child can only run the build.
const main = import.meta.url.endsWith('.ts') ? '../../dist/sandbox/mcp/main.js' : './main.js';

const quoted = (word: string): string => `'${word.replaceAll("'", `'"'"'`)}'`;

/** A value for `REACTOME_MCP_COMMAND` that runs the MCP sandbox with the given flags. */
export const mcpSandboxCommand = (...flags: string[]): string =>
  [process.execPath, fileURLToPath(new URL(main, import.meta.url)), ...flags].map(quoted).join(' ');
