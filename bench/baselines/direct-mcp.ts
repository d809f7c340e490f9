import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { LOOKUP } from '../harness/dev.js';
import { built, type Bench } from '../harness/bench.js';

/** The same lookup on the same kind of server, by the SDK alone. */
export async function connectDirectly(bench: Bench): Promise<() => Promise<void>> {
  const client = new Client({ name: 'bench', version: '1' });
  bench.atEnd(() => client.close());
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [built('sandbox/mcp/main.js')] }));
  return async () => {
    if ((await client.callTool(LOOKUP)).isError) throw new Error('A direct tool call failed.');
  };
}
