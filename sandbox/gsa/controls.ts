import type { z } from 'zod';
import type { Analyser, ResultEdit, Submission } from './analyser.js';
import type { Catalogue, OwnDataset } from './catalogue.js';
import { Fault, JobFault, type Endpoint, type FaultList, type When } from './faults.js';
import type { Load, Loader } from './loader.js';

export interface LoggedRequest {
  at: number;
  method: string;
  /** With its query. */
  path: string;
  endpoint: Endpoint | null;
  /** Null where a fault left it without a reply. */
  status: number | null;
  fault?: z.output<typeof Fault>['kind'];
}

export type RequestFaults = FaultList<z.output<typeof Fault>, LoggedRequest>;
type Jobs = 'analyses' | 'loads';

/** What a test can see and script. Each way of adding a fault returns a function that removes it. */
export interface Controls {
  requests: LoggedRequest[];
  loads: Load[];
  /** Every accepted job, whether or not its reply arrived. */
  submissions: Submission[];
  peakAnalyses: () => number;
  peakLoads: () => number;
  /** Applies to the jobs that are accepted from now on. */
  setRelease: (label: string) => void;
  addDataset: (dataset: OwnDataset) => void;
  expire: (datasetId: string, what?: 'summary' | 'matrix' | 'both') => void;
  /** Keeps analyses (the default) or loads from ending, until `release`. */
  hold: (jobs?: Jobs) => void;
  /** Lets held jobs end: both kinds, unless one is named. */
  release: (jobs?: Jobs) => void;
  fault: (fault: z.input<typeof Fault> & When<LoggedRequest>) => () => void;
  jobFault: (fault: z.input<typeof JobFault> & When<Submission>) => () => void;
  loadFault: (fault: z.input<typeof JobFault> & When<Load>) => () => void;
  editResult: (edit: ResultEdit, options?: { times?: number } & When<Submission>) => () => void;
}

export function createControls(
  catalogue: Catalogue,
  loader: Loader,
  analyser: Analyser,
  faults: RequestFaults,
): Controls {
  return {
    requests: [],
    loads: loader.log,
    submissions: analyser.log,
    peakAnalyses: () => analyser.queue.peak,
    peakLoads: () => loader.queue.peak,
    setRelease: (label) => void (analyser.release = label),
    addDataset: (dataset) => catalogue.add(dataset),
    expire: (datasetId, what = 'both') => loader.expire(datasetId, what),
    hold: (jobs) => (jobs === 'loads' ? loader : analyser).queue.hold(),
    release: (jobs) => {
      if (jobs !== 'loads') analyser.queue.release();
      if (jobs !== 'analyses') loader.queue.release();
    },
    fault: ({ when, ...given }) => {
      const fault = Fault.parse(given);
      const applies = (request: LoggedRequest): boolean =>
        [request.endpoint, 'any'].includes(fault.endpoint) && (when?.(request) ?? true);
      return faults.add(fault, fault.times, applies);
    },
    jobFault: ({ when, ...given }) => {
      const fault = JobFault.parse(given);
      return analyser.faults.add(fault, fault.times, when);
    },
    loadFault: ({ when, ...given }) => {
      const fault = JobFault.parse(given);
      return loader.faults.add(fault, fault.times, when);
    },
    editResult: (edit, { times = 1, when } = {}) => analyser.edits.add(edit, times, when),
  };
}
