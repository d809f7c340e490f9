import { makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import type { Settings } from '../domain/settings.js';
import { createLogger } from './logging.js';

const LEVELS = { debug: 'DEBUG', info: 'INFO', warn: 'WARN', error: 'ERROR' } as const;

const STAGE_BUCKETS_MS = [50, 250, 1000, 5000, 15_000, 60_000, 180_000, 600_000, 1_800_000, 7_200_000, 21_600_000];

/**
 * Sets up logs and metrics, once in a process. A worker that only serves one command keeps quiet, since
 * that command's progress shares its stderr, and opens no port.
 */
export function installRuntime(settings: Settings, longRunning: boolean): Runtime {
  const { REACTOME_FLOW_LOG_LEVEL: level = longRunning ? 'info' : 'error', REACTOME_FLOW_METRICS_PORT: port } =
    settings;
  const prometheus = {
    bindAddress: `${settings.REACTOME_FLOW_HOST}:${port}`,
    countersTotalSuffix: true,
    histogramBucketOverrides: { flow_stage_duration: STAGE_BUCKETS_MS },
  };
  return Runtime.install({
    logger: createLogger(LEVELS[level]),
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' }), forward: {} },
      metrics: longRunning && port !== undefined ? { prometheus } : undefined,
    },
  });
}
