import type { PlannedDataset } from '../analysis/plan.js';
import { REASONS } from '../runs/outcomes.js';
import type { RunRecord, RecordedFailure } from '../runs/record.js';
import { sentences, spell, type Message, type SpellOption } from '../text/message.js';
import { printsAs } from '../text/prints-as.js';
import type { Table } from '../text/table.js';
import { findingsOf, NO_DIRECTION } from './findings.js';
import { userComparison, type UserView } from './user-view.js';

export const explain = ({ problem, specifics, remedy, offer, reason }: RecordedFailure): Message =>
  sentences(problem, specifics, offer, remedy, REASONS[reason].advice);

const directionOf = ({ comparison }: PlannedDataset): string =>
  comparison
    ? `"Up" means higher in the test group (${comparison.test}) than in the reference group (${comparison.reference}).`
    : NO_DIRECTION;

function notesOf({ result, receipt, trimmed, rerunOf }: RunRecord): string[] {
  return [
    result?.links.length === 0 && 'The service gave no Pathway Browser link.',
    receipt?.analysisId !== undefined &&
      receipt.unconfirmed > 0 &&
      'The first submission got no receipt and was repeated, so the service may have run this analysis twice.',
    trimmed === true && 'The fold changes and mappings have expired; the pathway tables stay until the run is deleted.',
    rerunOf !== undefined && `This is a rerun of ${rerunOf}.`,
  ].filter((note) => note !== false);
}

export function toUserView(
  record: RunRecord,
  tables: (Table | undefined)[],
  top: number,
  spellOption: SpellOption,
): UserView {
  const { runId, outcome, trouble, plan, result } = record;
  const datasets = (plan && result ? plan.datasets : []).map((dataset, index) =>
    printsAs('dataset of a user view', {
      name: dataset.name,
      accession: dataset.accession,
      type: dataset.type,
      inputSha256: dataset.matrix.sha256,
      samples: dataset.samples,
      groups: dataset.groups,
      comparison: dataset.comparison && userComparison.parse(dataset.comparison),
      direction: directionOf(dataset),
      parameters: dataset.parameters,
      notes: [...dataset.designNotes, ...dataset.readingNotes],
      identifiers: { submitted: dataset.rows, mapped: result?.datasets[index]?.mapped ?? null },
      ...findingsOf(plan?.method ?? '', tables[index], top),
    }),
  );
  const view: UserView = {
    audience: 'user',
    runId,
    outcome,
    ...(trouble && {
      reason: trouble.reason,
      retryable: REASONS[trouble.reason].retryable,
      message: spell(explain(trouble), spellOption),
      serviceMessage: trouble.serviceMessage,
    }),
    method: plan?.method ?? null,
    release: result?.release ?? null,
    sandbox: result?.sandbox ?? false,
    analysisId: record.receipt?.analysisId,
    startedAt: record.createdAt,
    endedAt: record.endedAt,
    parameters: plan?.parameters ?? {},
    links: (result?.links ?? []).map(({ name, url }) => printsAs('link', { name, url })),
    notes: notesOf(record),
    datasets,
  };
  return printsAs(`user view of ${runId}: ${outcome}`, view);
}
