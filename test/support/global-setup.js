import { parseSettings } from '../../dist/config/settings.js';
import { temporalExecutable } from '../../dist/worker/embedded/executable.js';

export default async function findTemporal() {
  process.env.TEMPORAL_CLI = await temporalExecutable(
    parseSettings({ ...process.env, TEMPORAL_ADDRESS: '' }),
    console.error,
  );
}
