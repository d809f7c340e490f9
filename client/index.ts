export { connect, type ConnectOptions, type ReactomeFlow, type StartOptions } from './flow.js';

export { toolDefinitions, type ToolDefinition } from './toolbox/definitions.js';
export { dispatchTool, type ToolCall, type ToolHost } from './toolbox/dispatch.js';
export type { ToolReply } from './toolbox/reply.js';

export {
  FlowError,
  InvalidInputError,
  LimitError,
  NotFoundError,
  StoreError,
  UnreachableError,
  type ErrorCode,
} from '../domain/errors.js';
export { BadRowsError, type BatchRow, type CheckOptions, type RowProblem } from './batch/check.js';
export { UnreadFileError, type StagedUpload, type UploadRequest } from './uploads.js';

export type { DatasetChoice } from '../domain/datasets/accession.js';
export type { DatasetSearch } from '../domain/datasets/catalogue.js';
export type { DatasetDescription, DatasetHit } from '../domain/datasets/dataset.js';
export type { RunDiff } from '../domain/results/diff.js';
export type { Inspection } from '../domain/reading/inspection.js';
export type { Method } from '../domain/analysis/methods.js';
export type { ModelView } from '../domain/results/model-view.js';
export type { Outcome, Reason, Stage } from '../domain/runs/outcomes.js';
export type { ProbeReport } from '../domain/tools/probe.js';
export type { RunStatus } from '../domain/runs/status.js';
export type { UserView } from '../domain/results/user-view.js';
export type { Batch, BatchStatus } from './batch/batch.js';
export type { BatchResult, BatchRowResult } from './batch/result.js';
export type { ListFilter } from './list.js';
export type { ToolResult } from './live-tools.js';
export type { DatasetRequest, RunRequest } from './requests.js';
export type { RerunChanges, RerunOptions } from './rerun.js';
export type { RerunSelection } from './rerun-selection.js';
export type { ResultFile } from './result-files.js';
export type { RunResult } from './result.js';
export type { Run, WaitOptions } from './run.js';
