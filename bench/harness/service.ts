import { z } from 'zod';
import { built, type Bench } from './bench.js';

export const MELANOMA = { accession: 'EXAMPLE_MEL_RNA', factor: 'condition', reference: 'MOCK', test: 'MCM' };
export const LARGE = { ...MELANOMA, accession: 'EXAMPLE_LARGE' };

/** For measures that need a thousand runs, or that never touch the data. */
export const SMALL = { genes: 400, geneSets: 40 };

export const serviceOptions = z.object({
  size: z.object({ genes: z.number(), geneSets: z.number() }).optional(),
  analysisMs: z.number().default(0),
  /** Use the recorded stage timings, with jitter, in place of `analysisMs`. */
  recorded: z.object({ seed: z.string(), scale: z.number() }).optional(),
  /** With `recorded`: every load takes as long as a dataset's first. */
  firstLoads: z.boolean().optional(),
  /** Offer `LARGE`, with a matrix of this size. */
  largeMatrixBytes: z.number().optional(),
});
export type ServiceOptions = z.input<typeof serviceOptions>;

const request = z.object({ at: z.number(), path: z.string(), endpoint: z.string().nullable() });
const job = z.object({
  id: z.string(),
  at: z.number(),
  endedAt: z.number().nullable(),
  method: z.string(),
  datasets: z.array(z.object({ bytes: z.number() })),
});
export type Request = z.infer<typeof request>;
export type Job = z.infer<typeof job>;

export interface Service {
  url: string;
  requests(): Promise<Request[]>;
  /** The status requests for analyses. */
  polls(): Promise<Request[]>;
  jobs(): Promise<Job[]>;
  /** The most analyses that it has had at once. */
  peak(): Promise<number>;
  /** Keeps analyses from ending, until `release`. */
  hold(): Promise<unknown>;
  release(): Promise<unknown>;
}

export async function startService(bench: Bench, options: ServiceOptions = {}): Promise<Service> {
  const child = bench.node([built('bench/harness/service-main.js'), JSON.stringify(options)]);
  const { url } = await child.announced(z.object({ url: z.string() }));

  async function control(name: string, body?: object): Promise<Response> {
    const post = body && {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    };
    const reply = await fetch(new URL(`/sandbox/${name}`, url), post);
    if (!reply.ok) throw new Error(`The sandbox answered ${reply.status} to ${name}.`);
    return reply;
  }
  const requests = async (): Promise<Request[]> => z.array(request).parse(await (await control('requests')).json());
  return {
    url,
    requests,
    polls: async () => (await requests()).filter(({ endpoint }) => endpoint === 'status'),
    jobs: async () => z.array(job).parse(await (await control('submissions')).json()),
    peak: async () => z.object({ analyses: z.number() }).parse(await (await control('peaks')).json()).analyses,
    hold: () => control('hold', { jobs: 'analyses' }),
    release: () => control('release', { jobs: 'analyses' }),
  };
}
