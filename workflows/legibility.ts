import { defineQuery, metricMeter, setCurrentDetails, setHandler, upsertSearchAttributes } from '@temporalio/workflow';
import { outcomeOf, REASONS, type Outcome, type Reason, type Stage } from '../domain/outcomes.js';
import { ATTRIBUTES } from '../domain/temporal-names.js';

export const statusQuery = defineQuery<{ stage: Stage; outcome?: Outcome; reason?: Reason }>('status');

type Keyword = Exclude<keyof typeof ATTRIBUTES, 'source' | 'accession'>;
export type Labels = Partial<Record<Keyword, string | null>> & { source?: string[]; accession?: string[] };

export function label({ source, accession, ...keywords }: Labels): void {
  const { source: sources, accession: accessions, ...keys } = ATTRIBUTES;
  const given: Record<string, string | null | undefined> = keywords;
  upsertSearchAttributes([
    ...Object.entries(keys).flatMap(([name, key]) => (given[name] ? [{ key, value: given[name] }] : [])),
    ...(source?.length ? [{ key: sources, value: source }] : []),
    ...(accession?.length ? [{ key: accessions, value: accession }] : []),
  ]);
}

const DETAILS: Record<Exclude<Stage, 'ended'>, string> = {
  starting: 'Reading the request.',
  waiting: 'Waiting for a place at ReactomeGSA. Nothing is wrong; the admission workflow shows the line.',
  loading: 'Fetching a public dataset through ReactomeGSA into the store.',
  checking: 'Checking the method, the parameters and the design.',
  submitting: 'Submitting to ReactomeGSA. If it is down or full, the pending activity says so and keeps trying.',
  analysing: "ReactomeGSA is at work. Its progress is in the pending activity's heartbeat.",
  collecting: 'Fetching the result into the store.',
};

/** Tells operators where a run stands: by query, search attributes, the UI's details and metrics. */
export class Commentary {
  #stage: Stage = 'starting';
  #since = Date.now();
  #reason?: Reason;
  #pending: Labels = {};

  constructor() {
    setHandler(statusQuery, () => ({
      stage: this.#stage,
      ...(this.#stage === 'ended' && { outcome: outcomeOf(this.#reason), reason: this.#reason }),
    }));
  }

  /** Labels go out with the next stage, which saves an event each. */
  note(labels: Labels): void {
    this.#pending = { ...this.#pending, ...labels };
  }

  enter(stage: Exclude<Stage, 'ended'>): void {
    if (stage !== this.#stage) this.#move(stage, DETAILS[stage]);
  }

  end(reason: Reason | undefined): void {
    const outcome = outcomeOf(reason);
    this.#reason = reason;
    this.note({ outcome, reason });
    this.#move(
      'ended',
      reason ? `${outcome} (${reason}). ${REASONS[reason].advice}` : 'Complete. The results are in the store.',
    );
    metricMeter.createCounter('flow_run_outcomes').add(1, { outcome, reason: reason ?? 'none' });
  }

  #move(stage: Stage, details: string): void {
    metricMeter
      .createHistogram('flow_stage_duration', 'int', 'ms')
      .record(Date.now() - this.#since, { stage: this.#stage });
    label({ ...this.#pending, stage });
    setCurrentDetails(details);
    [this.#stage, this.#since, this.#pending] = [stage, Date.now(), {}];
  }
}
