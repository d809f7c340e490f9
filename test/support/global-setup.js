import { temporalExecutable } from '../../dist/worker/embedded/executable.js';

export default async function findTemporal() {
  process.env.TEMPORAL_CLI = await temporalExecutable(process.env, console.error);
}
