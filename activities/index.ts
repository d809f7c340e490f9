import { createAdmissionActivities, type AdmissionActivities } from './admission.js';
import { createBatchActivities, type BatchActivities } from './batches.js';
import type { Dependencies } from './dependencies.js';
import { createAnalysisActivities, type AnalysisActivities } from './gsa/analysis.js';
import { createCatalogueActivities, type CatalogueActivities } from './gsa/catalogue.js';
import { createDatasetActivities, type DatasetActivities } from './gsa/datasets.js';
import type { McpHost } from './mcp/host.js';
import { createProbeActivities, type ProbeActivities } from './probe.js';
import { createRecordActivities, type RecordActivities } from './records.js';
import { createSweepActivities, type SweepActivities } from './sweep.js';
import { createToolActivities, type ToolActivities } from './tools.js';
import { createWebhookActivities, type WebhookActivities } from './webhook.js';

export type Activities = AdmissionActivities &
  AnalysisActivities &
  BatchActivities &
  CatalogueActivities &
  DatasetActivities &
  ProbeActivities &
  RecordActivities &
  SweepActivities &
  ToolActivities &
  WebhookActivities;

export const createActivities = (dependencies: Dependencies, mcp: McpHost): Activities => ({
  ...createAdmissionActivities(dependencies),
  ...createAnalysisActivities(dependencies),
  ...createBatchActivities(dependencies),
  ...createCatalogueActivities(dependencies),
  ...createDatasetActivities(dependencies),
  ...createProbeActivities(dependencies, mcp),
  ...createRecordActivities(dependencies),
  ...createSweepActivities(dependencies),
  ...createToolActivities(dependencies, mcp),
  ...createWebhookActivities(dependencies),
});
