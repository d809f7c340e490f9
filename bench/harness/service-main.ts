// The ReactomeGSA sandbox in a process of its own. Its one argument is a `ServiceOptions` as JSON.
import type { OwnDataset } from '../../sandbox/gsa/catalogue.js';
import { randomFrom } from '../../sandbox/gsa/random.js';
import { startGsaSandbox } from '../../sandbox/gsa/server.js';
import type { Stage } from '../../sandbox/gsa/timeline.js';
import { LARGE, serviceOptions } from './service.js';
import { firstLoads, jittered } from './timelines.js';

const options = serviceOptions.parse(JSON.parse(process.argv[2] ?? '{}'));
const { size, analysisMs, recorded, largeMatrixBytes } = options;

/** A method's nth job has the same stages in every process with this seed. Its first is a short one, to warm up. */
function timelines({ seed, scale }: { seed: string; scale: number }): (method: string) => Stage[] {
  const jobs = { Camera: 0, PADOG: 0 };
  return (name) => {
    const method = name === 'PADOG' ? name : 'Camera';
    const job = jobs[method]++;
    return jittered(method, `${seed} ${job}`, job === 0 ? 0 : scale);
  };
}

/** Few of its rows map, which spares the sandbox and changes nothing for a client before the submission. */
function largeDataset(bytes: number): OwnDataset {
  const random = randomFrom('large');
  const samples = Array.from({ length: 60 }, (_, at) => `S${at + 1}`);
  const lines = [['', ...samples].join('\t')];
  for (let total = 0; total < bytes;) {
    const id = `${lines.length < 2000 ? 'GENE' : 'UNMAPPED'}${lines.length}`;
    const line = [id, ...samples.map(() => Math.round(2 ** (5 + 10 * random())))].join('\t');
    total += line.length + 1;
    lines.push(line);
  }
  const groups = samples.map((_, at) => (at % 2 ? LARGE.test : LARGE.reference));
  const summary = { sample_ids: samples, sample_metadata: [{ name: LARGE.factor, values: groups }] };
  return { source: 'example_datasets', id: LARGE.accession, summary, matrix: `${lines.join('\n')}\n` };
}

const loadMs = recorded && options.firstLoads ? firstLoads(recorded.seed) : undefined;
const sandbox = await startGsaSandbox({ size, loadMs, analysisMs, timeline: recorded && timelines(recorded) });
if (largeMatrixBytes) sandbox.addDataset(largeDataset(largeMatrixBytes));
console.log(JSON.stringify({ url: sandbox.url }));
