// The least that Temporal can cost: a worker whose activities do nothing. Its argument is the server's address.
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { built } from '../harness/bench.js';

Runtime.install({ logger: new DefaultLogger('ERROR') });
const taskQueue = 'floor';
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address: process.argv[2] }),
  taskQueue,
  workflowsPath: built('bench/baselines/floor-workflows.js'),
  activities: { nothing: () => Promise.resolve() },
});
console.log(JSON.stringify({ taskQueue }));
await worker.run();
