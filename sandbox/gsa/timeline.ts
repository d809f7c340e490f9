/** A status that holds from `atMs` after a job starts. The last stage marks the job's end. */
export interface Stage {
  atMs: number;
  completed: number;
  description: string;
}

/** The share of a real run that has passed when `completed` reaches 0.1, 0.2, 0.6, 0.7, 0.8 and 0.9. */
const CAMERA = [0.08, 0.11, 0.29, 0.47, 0.59, 0.96];
const PADOG = [0.008, 0.01, 0.022, 0.947, 0.959, 0.996];
const SSGSEA = [0.03, 0.05, 0.62, 0.88, 0.88, 0.91];
const PERMUTATIONS = { total: 1000, step: 10, from: 0.063, to: 0.93 };

const stage = (atMs: number, completed: number, description: string): Stage => ({ atMs, completed, description });

export function analysisTimeline(method: string, datasets: string[], totalMs: number): Stage[] {
  const shares = /padog/i.test(method) ? PADOG : /ssgsea/i.test(method) ? SSGSEA : CAMERA;
  const at = (step: number): number => (shares[step] ?? 1) * totalMs;
  const analysing = (name = ''): string => `Analysing dataset '${name}' using ${method}`;
  return [
    stage(0, 0, 'Queued'),
    stage(at(0) * 0.02, 0.01, 'Updating to new REACTOME version...'),
    stage(at(0) * 0.05, 0.05, `Converting dataset ${datasets[0]}...`),
    stage(at(0), 0.1, 'Mapping identifiers...'),
    stage(at(1), 0.2, `Performing gene set analysis using ${method}`),
    stage(at(2), 0.6, analysing(datasets[0])),
    // Terapadog permutes too, but does not report it.
    ...(/^padog$/i.test(method) ? permutations(totalMs) : []),
    stage(at(3), 0.7, analysing(datasets[0])),
    stage(at(4), 0.8, analysing(datasets.at(-1))),
    stage(at(5), 0.9, 'Creating REACTOME visualization'),
    stage(totalMs, 1, 'Analysis done'),
  ];
}

function permutations(totalMs: number): Stage[] {
  const { total, step, from, to } = PERMUTATIONS;
  return Array.from({ length: total / step }, (_, index) => {
    const share = from + ((to - from) * index) / (total / step - 1);
    return stage(share * totalMs, 0.6, `Permutation ${(index + 1) * step} / ${total}`);
  });
}

export function loadTimeline(source: string, id: string, totalMs: number): Stage[] {
  return [
    stage(0, 0, 'Queued'),
    stage(0.02 * totalMs, 0.2, `Requesting data from ${source}`),
    stage(0.5 * totalMs, 0.8, 'Converting loaded data'),
    // GREIN's loader claims to be done while it is still running.
    ...(source === 'grein' ? [stage(0.8 * totalMs, 1, `Completed loading ${id}`)] : []),
    stage(totalMs, 1, `Dataset ${id} available.`),
  ];
}
