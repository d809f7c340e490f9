import { z } from 'zod';
import { built, type Bench } from '../harness/bench.js';
import { megabytes, seconds, times, type Findings } from '../report.js';

const reading = z.looseObject({ name: z.string(), megabytes: z.number(), seconds: z.number(), peakRssMb: z.number() });

/** Reading and checking a person's own matrix. The first two figures are the usual size and ten times that. */
export async function readingFiles(bench: Bench): Promise<Findings> {
  const raw = await bench
    .node([built('bench/harness/reading-main.js')])
    .announced(z.tuple([reading, reading], reading));
  const [usual, tenfold, ...large] = raw;
  const show = (read: typeof usual): string => `${seconds(read.seconds * 1000)}, ${megabytes(read.peakRssMb)}`;
  const rows = [
    {
      measure: `Read and check ${megabytes(tenfold.megabytes)} of counts: time, peak memory`,
      ours: `${show(tenfold)} (${times(tenfold.seconds / usual.seconds)} the time)`,
      baseline: `${megabytes(usual.megabytes)}: ${show(usual)}`,
      target: { text: 'at most 10× the time', met: tenfold.seconds <= 10 * usual.seconds },
    },
    ...large.map((read) => ({
      measure: `Read and check ${megabytes(read.megabytes)}: ${read.name}`,
      ours: show(read),
      target: { text: 'under 10 s and 300 MB', met: read.seconds < 10 && read.peakRssMb < 300 },
    })),
  ];
  return { rows, notes: [], raw };
}
