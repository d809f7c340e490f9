import type { Client } from '@temporalio/client';

/** Every string and every payload in a value, decoded. */
function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (ArrayBuffer.isView(value)) return [Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString()];
  return typeof value === 'object' && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => [key, ...textsIn(inner)])
    : [];
}

/** All that an operator can read of a workflow: its history, and its description with heartbeats and attributes. */
export async function seenInTemporal(temporal: Client, workflowId: string, runId?: string) {
  const handle = temporal.workflow.getHandle(workflowId, runId);
  return textsIn([await handle.fetchHistory(), (await handle.describe()).raw]);
}

/** The same for every workflow of the namespace, as one text. */
export async function allSeenInTemporal(temporal: Client) {
  const texts = [];
  for await (const { workflowId, runId } of temporal.workflow.list())
    texts.push((await seenInTemporal(temporal, workflowId, runId)).join('\n'));
  return texts.join('\n');
}
