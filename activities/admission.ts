import { WorkflowNotFoundError } from '@temporalio/client';
import type { Ticket } from '../domain/temporal/admission.js';
import { ANALYSIS_QUEUE, gateId } from '../domain/temporal/contract.js';
import type { Dependencies } from './dependencies.js';
import { settleIfClosed } from './endings.js';
import { notYet } from './failures.js';

/** A request brings the asking worker's settings, so that a changed limit holds from its next run on. */
export interface PlaceRequest {
  ticket: Ticket;
  limit: number;
  auditMs: number;
}

export interface AdmissionActivities {
  requestPlace(service: string, ticket: Ticket): Promise<void>;
  /** Never succeeds. It asks again now and then, so that the line outlives a gate that was terminated. */
  waitInLine(service: string, ticket: Ticket): Promise<never>;
  returnPlace(service: string, ticket: Ticket): Promise<void>;
  /** Returns those of the workflows that no longer run, having ended their runs. */
  auditHolders(workflowIds: string[]): Promise<string[]>;
}

const AUDITS_BETWEEN_REMINDERS = 24;

export function createAdmissionActivities(dependencies: Dependencies): AdmissionActivities {
  const { temporal, settings } = dependencies;
  const [limit, auditMs] = [settings.limits.slots, settings.intervals.auditMs];

  async function requestPlace(service: string, ticket: Ticket): Promise<void> {
    const request: PlaceRequest = { ticket, limit, auditMs };
    await temporal.workflow.signalWithStart('admission', {
      workflowId: gateId(service),
      taskQueue: ANALYSIS_QUEUE,
      staticSummary: 'Limits how many analyses and loads are at ReactomeGSA at a time',
      signal: 'request',
      signalArgs: [request],
    });
  }

  return {
    requestPlace,

    async waitInLine(service, ticket) {
      await requestPlace(service, ticket);
      throw notYet(
        'waiting',
        `Waiting for a place; ${gateId(service)} has the line.`,
        auditMs * AUDITS_BETWEEN_REMINDERS,
      );
    },

    async returnPlace(service, ticket) {
      try {
        await temporal.workflow.getHandle(gateId(service)).signal('release', ticket);
      } catch (error) {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      }
    },

    async auditHolders(workflowIds) {
      const closed = await Promise.all(workflowIds.map((workflowId) => settleIfClosed(dependencies, workflowId)));
      return workflowIds.filter((_, index) => closed[index]);
    },
  };
}
