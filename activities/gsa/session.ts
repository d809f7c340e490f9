import { Context, metricMeter } from '@temporalio/activity';
import { RunFailure } from '../../domain/run-failure.js';
import type { Progress } from '../../domain/status.js';
import type { Dependencies } from '../context.js';
import { retryLater } from '../failures.js';
import { crowdedPaceMs, withHeartbeat } from '../heartbeat.js';
import { delayAfter } from './backoff.js';
import { ServiceTrouble, type Endpoint } from './classify.js';
import { GsaService } from './service.js';

const STRANGE_REPLIES_BEFORE_GIVING_UP = 4;

/** One activity's talk with the service. */
export interface Session {
  gsa: GsaService;
  /** For a request that must not be cut short, since only its reply can tell what it did. */
  uninterrupted: GsaService;
  report: (progress: Progress) => void;
  /** Repeats a request until it is answered. For loops, which would lose their place if Temporal retried them. */
  insist: <T>(request: () => Promise<T>) => Promise<T>;
  pause: (ms: number) => Promise<void>;
}

function countRequest(endpoint: Endpoint, status: number | 'none'): void {
  metricMeter.createCounter('flow_service_requests').add(1, { endpoint, status: String(status) });
}

/** Runs `work` against the service with this hash, heartbeating, and turns its trouble into Temporal's retries. */
export async function withService<T>(
  { archive, settings }: Dependencies,
  service: string,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const context = Context.current();
  const options = {
    address: await archive.serviceAddress(service),
    timeoutMs: settings.REACTOME_FLOW_REQUEST_TIMEOUT,
    onAnswer: countRequest,
  };

  async function delayOrGiveUp(error: unknown, failures: number): Promise<{ delay: number; message: string }> {
    if (!(error instanceof ServiceTrouble)) throw error;
    if (error.facts.strange && failures >= STRANGE_REPLIES_BEFORE_GIVING_UP)
      throw new RunFailure('bad_reply', error.message);
    const delay = await delayAfter(error, failures, {
      archive,
      service,
      intervalMs: settings.REACTOME_FLOW_RETRY_INTERVAL,
    });
    return { delay, message: error.message };
  }

  return withHeartbeat(settings.REACTOME_FLOW_POLL_INTERVAL, async (report) => {
    async function insist<R>(request: () => Promise<R>): Promise<R> {
      for (let failures = 1; ; failures += 1) {
        try {
          return await request();
        } catch (error) {
          const { delay, message } = await delayOrGiveUp(error, failures);
          context.log.info(message, { failures });
          report({ retrying: true });
          await context.sleep(delay);
        }
      }
    }

    try {
      return await work({
        gsa: new GsaService({ ...options, signal: context.cancellationSignal }),
        uninterrupted: new GsaService(options),
        report,
        insist,
        pause: (ms) => context.sleep(Math.max(ms, crowdedPaceMs())),
      });
    } catch (error) {
      const { delay, message } = await delayOrGiveUp(error, context.info.attempt);
      throw retryLater('service_unavailable', message, delay);
    }
  });
}
