import { Context, metricMeter } from '@temporalio/activity';
import { RunFailure } from '../../domain/runs/failure.js';
import type { Progress } from '../../domain/runs/status.js';
import type { Dependencies } from '../dependencies.js';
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
    timeoutMs: settings.timeouts.requestMs,
    onAnswer: countRequest,
  };

  const backoff = { archive, service, intervalMs: settings.intervals.retryMs };

  return withHeartbeat(settings.intervals.pollMs, async (report) => {
    async function repeat<R>(request: () => Promise<R>, after: (trouble: ServiceTrouble) => unknown): Promise<R> {
      for (let [failures, strange] = [1, 0]; ; failures += 1) {
        try {
          return await request();
        } catch (error) {
          if (!(error instanceof ServiceTrouble) || !after(error)) throw error;
          strange = error.facts.strange ? strange + 1 : 0;
          if (strange === STRANGE_REPLIES_BEFORE_GIVING_UP) throw new RunFailure('bad_reply', error.message);
          context.log.info(error.message, { failures });
          report({ retrying: true });
          await context.sleep(await delayAfter(error, failures, backoff));
        }
      }
    }

    const session: Session = {
      gsa: new GsaService({ ...options, signal: context.cancellationSignal }),
      uninterrupted: new GsaService(options),
      report,
      insist: (request) => repeat(request, () => true),
      pause: (ms) => context.sleep(Math.max(ms, crowdedPaceMs())),
    };
    try {
      // Strange replies are counted here, since Temporal's count of attempts includes every other kind of trouble.
      return await repeat(
        () => work(session),
        ({ facts }) => facts.strange,
      );
    } catch (error) {
      if (!(error instanceof ServiceTrouble)) throw error;
      throw retryLater('service_unavailable', error.message, await delayAfter(error, context.info.attempt, backoff));
    }
  });
}
