import { z } from 'zod';
import { datasetChoice } from '../../domain/datasets/accession.js';
import { datasetSearch } from '../../domain/datasets/catalogue.js';
import { id } from '../../domain/runs/ids.js';
import { designChoice } from '../../domain/runs/request.js';
import { liveToolDefinitions } from '../../domain/tools/live-tools.js';

export const toolDefinition = z.object({
  name: z.string(),
  description: z.string(),
  inputSchema: z.record(z.string(), z.unknown()).describe('JSON Schema'),
});
export type ToolDefinition = z.infer<typeof toolDefinition>;

// A closed list, since a misspelt method would show only once the run has used up the person's upload.
const METHODS = ['Camera', 'PADOG', 'ssGSEA'] as const;
const method = z.preprocess(
  (given) => METHODS.find((name) => typeof given === 'string' && name.toLowerCase() === given.toLowerCase()) ?? given,
  z.enum(METHODS),
);

const runId = id.describe('As gsa_start_analysis returned it');

export const analysisTools = {
  gsa_find_datasets: {
    description:
      'Find public expression datasets by words in their titles. Returns the accession, source and title of at most 15.',
    input: datasetSearch,
  },
  gsa_describe_dataset: {
    description:
      "Get a public dataset's factors, their levels and group sizes, to choose a comparison. A dataset can take " +
      'minutes to load: if it is still loading, say so and ask again in a later turn.',
    input: datasetChoice.extend({
      factor: designChoice.shape.factor.describe('Show only this factor, with more of its levels'),
    }),
  },
  gsa_start_analysis: {
    description:
      'Start a gene set analysis of a public dataset (accession, with factor, reference and test as ' +
      "gsa_describe_dataset spells them) or of the user's upload (its id alone: the user has chosen the groups). " +
      'Returns a run id at once, and no result. It takes minutes, so end your turn instead of checking repeatedly.',
    input: z.strictObject({
      ...datasetChoice.partial().shape,
      ...designChoice.shape,
      upload: id.optional().describe('The id of an upload, instead of an accession'),
      method: method.optional().describe('Camera by default. PADOG is slower; ssGSEA scores samples and tests nothing'),
      // The service's other parameters include an address that it would send the results to.
      parameters: z
        .strictObject({ use_interactors: z.boolean(), include_disease_pathways: z.boolean() })
        .partial()
        .optional(),
    }),
  },
  gsa_check_analysis: {
    description:
      'See how far an analysis is or, once it has ended, its counts and top pathways. The user is shown the links ' +
      "and files separately. Without a run id, it lists this user's latest analyses.",
    input: z.strictObject({ runId: runId.optional() }),
  },
  gsa_cancel_analysis: {
    description: 'Stop an analysis, if the user asks for that. One that has ended stays as it is.',
    input: z.strictObject({ runId }),
  },
};

export type AnalysisToolName = keyof typeof analysisTools;
export type ArgumentsOf<Name extends AnalysisToolName> = z.infer<(typeof analysisTools)[Name]['input']>;

/** Two sets, so that a host can offer either alone. Their names and arguments are a released interface. */
export const toolDefinitions: { live: ToolDefinition[]; analysis: ToolDefinition[] } = {
  live: liveToolDefinitions,
  analysis: Object.entries(analysisTools).map(([name, { description, input }]) => ({
    name,
    description,
    inputSchema: z.toJSONSchema(input, { io: 'input' }),
  })),
};
