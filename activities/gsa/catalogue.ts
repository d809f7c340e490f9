import { datasetHits, methodList, type CatalogueQuestion } from '../../domain/datasets/catalogue.js';
import { numberIn } from '../../domain/text/table.js';
import type { Dependencies } from '../dependencies.js';
import { workflowId } from '../interceptor.js';
import { ownService } from '../own-service.js';
import { withService } from './with-service.js';

export interface CatalogueActivities {
  /** The answer can pass a payload's size, so it is left in the store for the caller. */
  askCatalogue(question: CatalogueQuestion): Promise<void>;
}

export function createCatalogueActivities(dependencies: Dependencies): CatalogueActivities {
  return {
    askCatalogue: async ({ service, search }) =>
      withService(dependencies, service ?? (await ownService(dependencies)), async ({ gsa }) => {
        const work = dependencies.archive.work(workflowId());
        if (!search) return work.answer(methodList).write(await gsa.methods());
        const { reply, sandbox } = await gsa.search(search.words, search.species);
        const hits = reply.map((hit) => ({
          accession: hit.id,
          source: hit.resource_loading_id,
          k: numberIn(hit.loading_parameters?.find(({ name }) => name === 'k')?.value) ?? undefined,
          title: hit.title,
          species: hit.species ?? null,
          sandbox,
        }));
        return work.answer(datasetHits).write(hits);
      }),
  };
}
