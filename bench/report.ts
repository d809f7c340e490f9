import { arch, availableParallelism, cpus, totalmem, type } from 'node:os';

export interface Row {
  measure: string;
  ours: string;
  baseline?: string;
  /** Absent where a figure is only reported. */
  target?: { text: string; met: boolean };
}

/** What a section found. `raw` holds every sample behind its rows. */
export interface Findings {
  rows: Row[];
  notes: string[];
  raw: unknown;
}

export const figure = (value: number, digits = 0): string =>
  value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });
export const millis = (ms: number): string => `${figure(ms, ms < 100 ? 1 : 0)} ms`;
export const seconds = (ms: number): string => `${figure(ms / 1000, ms < 100_000 ? 2 : 0)} s`;
export const megabytes = (mb: number): string => `${figure(mb, mb < 10 ? 1 : 0)} MB`;
export const percent = (share: number): string => `${figure(share * 100)}%`;
export const times = (ratio: number): string => `${figure(ratio, 2)}×`;

export const hardware = (): string =>
  `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${figure(totalmem() / 2 ** 30)} GiB, ${type()} ${arch()}, Node ${process.versions.node}`;

export function table(rows: Row[]): string {
  const cells = rows.map(({ measure, ours, baseline = '', target }) => [
    ...[measure, ours, baseline, target?.text ?? ''],
    target ? (target.met ? 'met' : '**missed**') : '',
  ]);
  const head = ['Measure', 'Ours', 'Baseline', 'Target', 'Result'];
  return [head, head.map(() => '---'), ...cells].map((line) => `| ${line.join(' | ')} |`).join('\n');
}
