import { seconds, type Findings } from '../report.js';
import { CLI } from '../harness/dev.js';
import type { Bench } from '../harness/bench.js';
import { interleaved, median, repeated, timed } from '../harness/samples.js';

/** Whole commands, from starting the process to its exit. */
export async function commands(bench: Bench): Promise<Findings> {
  const run = (...args: string[]): Promise<number> => timed(() => bench.node(args).output());
  const [help = [], node = []] = await interleaved(
    bench.count(9, 1),
    () => run(CLI, '--help'),
    () => run('--eval', '0'),
  );
  const demo = await repeated(bench.count(3, 1), () => run(CLI, 'demo'));
  return {
    rows: [
      {
        measure: `\`demo\`, median of ${demo.length}`,
        ours: seconds(median(demo)),
        target: { text: 'under 8 s', met: median(demo) < 8000 },
      },
      {
        measure: `\`--help\`, median of ${help.length}`,
        ours: seconds(median(help)),
        baseline: `Node alone: ${seconds(median(node))}`,
        target: { text: 'under 0.3 s', met: median(help) < 300 },
      },
    ],
    notes: [],
    raw: { demo, help, node },
  };
}
