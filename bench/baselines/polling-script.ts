// An analysis with no durability, as the existing clients do it: ask, sleep, ask again.
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { MELANOMA } from '../harness/service.js';

const status = z.object({ status: z.string() });
const summary = z.object({
  type: z.string(),
  sample_ids: z.array(z.string()),
  sample_metadata: z.array(z.object({ name: z.string(), values: z.array(z.string()) })),
});
const result = z.object({ results: z.tuple([z.object({ pathways: z.string().min(1) })]) });

/** Returns the size of the result in bytes. */
export async function analyseByScript(
  url: string,
  { accession, factor, reference, test, method = 'Camera' }: typeof MELANOMA & { method?: string },
  intervalMs: number,
): Promise<number> {
  async function call(path: string, body?: object): Promise<string> {
    const headers = { 'content-type': 'application/json' };
    const reply = await fetch(`${url}/${path}`, body && { method: 'POST', headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`The script got ${reply.status} from ${path}.`);
    return reply.text();
  }
  async function poll(path: string): Promise<void> {
    while (status.parse(JSON.parse(await call(path))).status === 'running') await sleep(intervalMs);
  }

  const loadId = await call('data/load/example_datasets', [{ name: 'dataset_id', value: accession }]);
  // Loopback can outrun even the load of a dataset that is there already, which would cost the script a whole interval.
  await sleep(3);
  await poll(`data/status/${loadId}`);
  const { type, sample_ids, sample_metadata } = summary.parse(JSON.parse(await call(`data/summary/${accession}`)));
  const data = await call(`data/download/${accession}?format=expr`);
  const design = {
    samples: sample_ids,
    analysisGroup: sample_metadata.find(({ name }) => name === factor)?.values,
    comparison: { group1: reference, group2: test },
  };
  const id = await call('analysis', { methodName: method, datasets: [{ name: accession, type, design, data }] });
  await poll(`status/${id}`);
  const text = await call(`result/${id}`);
  result.parse(JSON.parse(text));
  return text.length;
}
