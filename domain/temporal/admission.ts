// The rules of the line. Workflows import this file, so it stays free of zod.

export type PlaceKind = 'load' | 'analysis';

export interface Ticket {
  workflowId: string;
  kind: PlaceKind;
  batch: boolean;
  /** Tickets that share this take turns, so that the rows of a batch load their dataset once. */
  subject?: string;
}

export interface Line {
  /** Places of each kind. */
  limit: number;
  holders: Ticket[];
  /** In the order of service: every chat's ticket stands before every batch's. */
  waiting: Ticket[];
}

export const sameTicket = (a: Ticket, b: Ticket): boolean =>
  a.workflowId === b.workflowId && a.kind === b.kind && a.subject === b.subject;

/** Joining twice changes nothing, so a request may be repeated. */
export function join(line: Line, ticket: Ticket): void {
  if ([line.holders, line.waiting].some((tickets) => tickets.some((other) => sameTicket(other, ticket)))) return;
  const firstBatch = line.waiting.findIndex(({ batch }) => batch);
  line.waiting.splice(ticket.batch || firstBatch < 0 ? line.waiting.length : firstBatch, 0, ticket);
}

export function leave(line: Line, leaves: (ticket: Ticket) => boolean): void {
  line.holders = line.holders.filter((ticket) => !leaves(ticket));
  line.waiting = line.waiting.filter((ticket) => !leaves(ticket));
}

function hasRoomFor({ limit, holders }: Line, { kind, batch, subject }: Ticket): boolean {
  const rivals = holders.filter((holder) => holder.kind === kind);
  if (rivals.length >= limit) return false;
  if (batch && rivals.filter((rival) => rival.batch).length >= Math.max(1, limit - 1)) return false;
  return subject === undefined || !rivals.some((rival) => rival.subject === subject);
}

export const nextInLine = (line: Line): Ticket | undefined => line.waiting.find((ticket) => hasRoomFor(line, ticket));

/** Moves every ticket that fits from the line to the holders, and returns those. */
export function admit(line: Line): Ticket[] {
  const admitted: Ticket[] = [];
  for (let ticket = nextInLine(line); ticket; ticket = nextInLine(line)) {
    line.waiting.splice(line.waiting.indexOf(ticket), 1);
    line.holders.push(ticket);
    admitted.push(ticket);
  }
  return admitted;
}

/** 1 for the first in line, or null for a workflow that is not waiting. */
export function placeInLine({ waiting }: Line, workflowId: string): number | null {
  const own = waiting.find((ticket) => ticket.workflowId === workflowId);
  return own ? waiting.filter(({ kind }) => kind === own.kind).indexOf(own) + 1 : null;
}

export type Usage = Record<PlaceKind, { inUse: number; waiting: number }>;

export function usage({ holders, waiting }: Line): Usage {
  const of = (kind: PlaceKind): Usage[PlaceKind] => ({
    inUse: holders.filter((ticket) => ticket.kind === kind).length,
    waiting: waiting.filter((ticket) => ticket.kind === kind).length,
  });
  return { analysis: of('analysis'), load: of('load') };
}
