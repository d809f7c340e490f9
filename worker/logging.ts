import { DefaultLogger, type LogEntry, type Logger, type LogLevel } from '@temporalio/worker';

/** Logs are as public as a prompt, so a field that is not named here is not written. */
const FIELDS = [
  'workflowType',
  'activityType',
  'attempt',
  'taskQueue',
  'state',
  'failures',
  'kind',
  'at',
  'cause',
  'address',
  'port',
  'delayMs',
  'tool',
  'outcome',
  'reason',
];

/** The SDK's lines that tell an operator nothing: we use no Nexus, and a run logs its own ending. */
const isNoise = ({ message, meta }: LogEntry): boolean =>
  message.startsWith('No Nexus services') || (message === 'Workflow failed' && meta?.workflowType === 'analysis');

function line({ level, message, timestampNanos, meta = {} }: LogEntry): string {
  const fields: Record<string, unknown> = meta;
  const { workflowId, workflowType, error } = fields;
  return JSON.stringify({
    time: new Date(Number(timestampNanos / 1_000_000n)).toISOString(),
    level: level.toLowerCase(),
    message,
    [workflowType === 'analysis' ? 'runId' : 'workflowId']: workflowId,
    ...Object.fromEntries(
      FIELDS.filter((name) => typeof fields[name] !== 'object').map((name) => [name, fields[name]]),
    ),
    // Activities' errors were already rebuilt without foreign text, and workflows see nothing private.
    error: error instanceof Error ? error.message : undefined,
  });
}

/** JSON lines on stderr. */
export const createLogger = (level: LogLevel): Logger =>
  new DefaultLogger(level, (entry) => {
    if (!isNoise(entry)) process.stderr.write(`${line(entry)}\n`);
  });
