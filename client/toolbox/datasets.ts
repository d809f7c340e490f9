import { sourceOf, type DatasetChoice } from '../../domain/datasets/accession.js';
import type { DatasetDescription } from '../../domain/datasets/dataset.js';
import { clip, listed } from '../../domain/text/format.js';
import type { ReactomeFlow } from '../flow.js';
import type { ArgumentsOf } from './definitions.js';
import { invalidCall, reply, type ToolReply } from './reply.js';

const MAX = { hits: 15, factors: 8, levels: 8, levelsOfOneFactor: 60, otherFactors: 30 };
const LOAD_WAIT_MS = 3000;
const SANDBOX = 'SANDBOX: invented data from an offline stand-in.';

const short = (name: string): string => clip(name, 120);

export async function findDatasets(flow: ReactomeFlow, search: ArgumentsOf<'gsa_find_datasets'>): Promise<ToolReply> {
  const hits = await flow.searchDatasets(search);
  if (hits.length === 0) {
    const species =
      search.species === undefined ? 'Only Homo sapiens was searched' : 'The species must be a Latin name';
    return reply('not_found', `Nothing found. A title must have all the words, so try fewer. ${species}.`, { hits });
  }
  const datasets = hits
    .slice(0, MAX.hits)
    .map(({ accession, source, k, title }) => ({ accession, source, k, title: clip(title, 200) }));
  const notes = [
    hits.length > MAX.hits && `Cut to the first ${MAX.hits} of ${hits.length} or more. Add words to narrow it.`,
    hits.some(({ sandbox }) => sandbox) && SANDBOX,
  ];
  return reply('ok', { datasets, notes: notes.filter(Boolean) }, { hits });
}

/** The description, or nothing if the dataset is not loaded after a few seconds. A load that has begun goes on. */
export async function describeIfLoaded(
  flow: ReactomeFlow,
  choice: DatasetChoice,
): Promise<DatasetDescription | undefined> {
  const signal = AbortSignal.timeout(LOAD_WAIT_MS);
  return flow.describeDataset(choice, { signal }).catch(async (error: unknown) => {
    if (error !== signal.reason) throw error;
    // With no worker, nothing is loading.
    await flow.ping();
    return undefined;
  });
}

function bounded(dataset: DatasetDescription, only?: string): object {
  const { accession, source, title, description, type, sampleCount, suggestedDesign, sandbox } = dataset;
  const wanted = dataset.factors.filter(({ name }) => only === undefined || name === only);
  const [shown, others] = [wanted.slice(0, MAX.factors), wanted.slice(MAX.factors)];
  const maxLevels = wanted.length === 1 ? MAX.levelsOfOneFactor : MAX.levels;
  const factors = shown.map(({ name, levelCount, levels }) => ({
    name: short(name),
    levelCount,
    levels: levels.slice(0, maxLevels).map((level) => ({ name: short(level.name), samples: level.samples })),
  }));
  const notes = [
    shown.some(({ levelCount }) => levelCount > maxLevels) &&
      `Levels are cut to ${maxLevels} a factor.${wanted.length > 1 ? ' Pass factor to see more of one.' : ''}`,
    others.length > 0 && `Factors are cut to ${MAX.factors}. The others: ${namesOf(others)}.`,
    sandbox && SANDBOX,
  ];
  const suggested = suggestedDesign && JSON.stringify(suggestedDesign).length <= 1000 ? suggestedDesign : undefined;
  const facts = { accession, source, title, description, type: short(type), sampleCount };
  return { ...facts, factors, suggestedDesign: suggested, notes: notes.filter(Boolean) };
}

const namesOf = (factors: DatasetDescription['factors']): string =>
  listed(
    factors.map(({ name }) => clip(name, 60)),
    MAX.otherFactors,
  );

export async function describeDataset(
  flow: ReactomeFlow,
  { factor, ...choice }: ArgumentsOf<'gsa_describe_dataset'>,
): Promise<ToolReply> {
  const found = sourceOf(choice);
  if ('problem' in found) return invalidCall(`${found.problem}.`);
  const dataset = await describeIfLoaded(flow, choice);
  if (!dataset)
    return reply('pending', 'The dataset is still loading, which can take minutes. Ask again in a later turn.');
  if (factor !== undefined && !dataset.factors.some(({ name }) => name === factor))
    return invalidCall(`There is no such factor. The factors: ${namesOf(dataset.factors)}.`);
  return reply('ok', bounded(dataset, factor), { dataset });
}
