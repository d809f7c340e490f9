import { findMethod, traitsOf, type Method } from '../domain/analysis/methods.js';
import { planAnalysis, type Plan } from '../domain/analysis/plan.js';
import { joinPublic, type ReadyDataset } from '../domain/datasets/dataset.js';
import { RunFailure } from '../domain/runs/failure.js';
import { DEFAULT_METHOD } from '../domain/runs/request.js';
import type { StoredDatasetRequest, StoredRequest } from '../domain/runs/stored-request.js';
import type { Archive } from '../store/archive.js';

/** Plans a request from the uploads, and the public datasets of `scope`, that the store holds. */
export async function planFromStore(
  archive: Archive,
  scope: string,
  request: StoredRequest,
  methods: Method[],
): Promise<Plan> {
  const method = findMethod(methods, request.method ?? DEFAULT_METHOD);

  async function ready(asked: StoredDatasetRequest): Promise<ReadyDataset> {
    if ('upload' in asked) {
      const upload = await archive.upload(asked.upload).upload.read();
      if (!upload) throw new RunFailure('upload_gone');
      return upload;
    }
    const files = archive.dataset(scope, asked);
    return joinPublic(await files.summary.require(), await files.download.require(), traitsOf(method.name).compares);
  }

  const inputs: [StoredDatasetRequest, ReadyDataset][] = [];
  for (const asked of request.datasets) inputs.push([asked, await ready(asked)]);
  return planAnalysis(request, method, inputs);
}
