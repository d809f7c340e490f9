import {
  condition,
  continueAsNew,
  defineQuery,
  defineSignal,
  getExternalWorkflowHandle,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { PlaceRequest } from '../activities/admission.js';
import {
  admit,
  join,
  leave,
  nextInLine,
  placeInLine,
  sameTicket,
  usage,
  type Line,
  type Ticket,
  type Usage,
} from '../domain/temporal/admission.js';
import { admittedSignal } from './slots.js';
import { step } from './steps.js';

const requestSignal = defineSignal<[PlaceRequest]>('request');
const releaseSignal = defineSignal<[Ticket]>('release');
const placeQuery = defineQuery<number | null, [string]>('placeInLine');
const usageQuery = defineQuery<Usage>('usage');

/** Few, since every run waits while another worker replays them. */
const EVENTS_PER_EXECUTION = 500;
const AUDITED_AT_ONCE = 16;
/** With nobody waiting, an audit is only needed to end the runs that an operator terminated. */
const UNHURRIED_AUDITS = 3;

interface GateState extends Line {
  auditMs: number;
}

const describe = (line: Line): string =>
  [
    ...Object.entries(usage(line)).map(
      ([kind, { inUse, waiting }]) => `**${kind}**: ${inUse} of ${line.limit} places in use, ${waiting} waiting.`,
    ),
    ...line.holders.slice(0, AUDITED_AT_ONCE).map(({ workflowId, kind }) => `Holding (${kind}): \`${workflowId}\``),
  ].join('\n\n');

/** The gate: one long-lived workflow that hands out the places at a service, and takes back those of the dead. */
export async function admission(
  gate: GateState = { limit: 1, auditMs: 5000, holders: [], waiting: [] },
): Promise<void> {
  const granting = new Set<Promise<void>>();
  /** The history's length in the workflow task that brought the latest signal. */
  let signalledAt = 0;

  function grant(ticket: Ticket): void {
    const sent: Promise<void> = getExternalWorkflowHandle(ticket.workflowId)
      .signal(admittedSignal, ticket)
      .catch(() => leave(gate, ({ workflowId }) => workflowId === ticket.workflowId))
      .finally(() => granting.delete(sent));
    granting.add(sent);
  }

  setHandler(requestSignal, ({ ticket, limit, auditMs }) => {
    signalledAt = workflowInfo().historyLength;
    Object.assign(gate, { limit, auditMs });
    // A holder that asks again has been reset, or started anew under the same id.
    if (gate.holders.some((holder) => sameTicket(holder, ticket))) grant(ticket);
    else join(gate, ticket);
  });
  setHandler(releaseSignal, (ticket) => {
    signalledAt = workflowInfo().historyLength;
    leave(gate, (other) => sameTicket(other, ticket));
  });
  setHandler(placeQuery, (workflowId) => placeInLine(gate, workflowId));
  setHandler(usageQuery, () => usage(gate));

  async function auditForever(): Promise<void> {
    for (let turn = 0; ; turn += 1) {
      await condition(() => gate.holders.length > 0);
      await condition(() => false, gate.auditMs * (gate.waiting.length > 0 ? 1 : UNHURRIED_AUDITS), {
        summary: 'Until the next audit',
      });
      const from = (turn * AUDITED_AT_ONCE) % Math.max(gate.holders.length, 1);
      const audited = [...gate.holders.slice(from), ...gate.holders.slice(0, from)].slice(0, AUDITED_AT_ONCE);
      if (audited.length === 0) continue;
      const gone = await step('Check that the holders still run', { retry: { maximumAttempts: 1 } })
        .auditHolders(audited.map(({ workflowId }) => workflowId))
        .catch((): string[] => []);
      leave(gate, (ticket) => audited.includes(ticket) && gone.includes(ticket.workflowId));
    }
  }
  auditForever().catch(() => {});

  // Temporal refuses to continue as new if a signal has come in meanwhile, and runs the task again with that signal.
  // Insisting then would fail again and again on a busy gate, so it only tries in a task that brought none.
  function mayRenew(): boolean {
    const { historyLength } = workflowInfo();
    return historyLength > Math.max(EVENTS_PER_EXECUTION, signalledAt) && granting.size === 0;
  }
  let described = '';
  do {
    admit(gate).forEach(grant);
    setCurrentDetails((described = describe(gate)));
    await condition(() => mayRenew() || nextInLine(gate) !== undefined || describe(gate) !== described);
  } while (!mayRenew());
  await continueAsNew<typeof admission>(gate);
}
