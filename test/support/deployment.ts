import { beforeAll } from '@jest/globals';
import { Client, Connection } from '@temporalio/client';
import { connect } from '../../client/index.js';
import { freePort } from '../../dist/worker/embedded/ports.js';
import { startServer } from '../../dist/worker/embedded/server.js';
import { startGsaSandbox, type GsaSandboxOptions } from '../../sandbox/gsa/server.js';
import { atEnd, cli, launch, scratchFolder, testEnv, type Env, type Launched } from './processes.js';

export const MELANOMA = { accession: 'EXAMPLE_MEL_RNA', factor: 'condition', reference: 'MOCK', test: 'MCM' };
export const MELANOMA_ARGS = ['EXAMPLE_MEL_RNA', '--factor', 'condition', '--reference', 'MOCK', '--test', 'MCM'];

export async function smallSandbox(options: GsaSandboxOptions = {}) {
  const sandbox = await startGsaSandbox({ size: { genes: 400, geneSets: 40 }, loadMs: 10, analysisMs: 50, ...options });
  atEnd(sandbox.close);
  return sandbox;
}

export interface DeploymentOptions {
  env?: Env;
  workers?: number;
  ui?: boolean;
}

/** A real Temporal server and worker processes. All of it stops when the test file ends. */
export async function startDeployment({ env: settings, workers: count = 1, ui = false }: DeploymentOptions = {}) {
  const [port, uiPort] = [await freePort(), ui ? await freePort() : undefined];
  const serverOptions = { executable: process.env.TEMPORAL_CLI!, home: scratchFolder(), port, uiPort };
  let server = await startServer(serverOptions);
  atEnd(() => server.stop());
  const address = `127.0.0.1:${port}`;
  const env = testEnv({
    TEMPORAL_ADDRESS: address,
    REACTOME_FLOW_UI_URL: uiPort ? `http://127.0.0.1:${uiPort}` : undefined,
    ...settings,
  });
  const connection = await Connection.connect({ address });
  atEnd(() => connection.close());

  const workers: Launched[] = [];
  async function addWorker(more: Env = {}) {
    const worker = launch(['worker', '--json'], { ...env, ...more });
    workers.push(worker);
    await worker.ready();
    return worker;
  }
  for (let started = 0; started < count; started += 1) await addWorker();

  async function client(more: Env = {}) {
    const flow = await connect({ env: { ...env, ...more } });
    atEnd(() => flow.close());
    return flow;
  }

  /** A sandbox for one test, and a client pinned to it. Each address has its own gate, so tests do not meet. */
  async function scene(options: GsaSandboxOptions = {}, more: Env = {}) {
    const sandbox = await smallSandbox(options);
    const own = { ...env, REACTOME_GSA_URL: sandbox.url, ...more };
    return { sandbox, env: own, flow: await client(own), cli: (...args: string[]) => cli([...args, '--json'], own) };
  }

  return {
    env,
    storeFolder: `${env.REACTOME_FLOW_HOME}/store`,
    temporal: new Client({ connection }),
    workers,
    addWorker,
    client,
    scene,
    logs: () => workers.map(({ output }) => output.stderr).join(''),
    killServer: () => server.stop(),
    restartServer: async () => void (server = await startServer(serverOptions)),
  };
}

export type Deployment = Awaited<ReturnType<typeof startDeployment>>;

/** One deployment for all the tests around this call. Its fields are there once they run. */
export function useDeployment(options: DeploymentOptions | (() => Promise<DeploymentOptions>) = {}) {
  const deployment = {} as Deployment;
  beforeAll(async () => {
    Object.assign(deployment, await startDeployment(typeof options === 'function' ? await options() : options));
  });
  return deployment;
}
