import { datasetChoice } from '../../../domain/datasets/accession.js';
import { parseInput } from '../../../domain/errors.js';
import { SANDBOX_NOTICE } from '../../../domain/results/phrases.js';
import { withSource } from '../../../domain/runs/request.js';
import { listed } from '../../../domain/text/format.js';
import type { DatasetDescription, Method } from '../../index.js';
import { aligned, lines, paragraphs, say } from '../output.js';
import { withSession } from '../session.js';

export const search = withSession('worker', async (session) => {
  await session.expectWorker();
  const json = await session.flow.searchDatasets({ words: session.args.join(' '), species: session.flags.species });
  const rows = json.map(({ accession, source, k, title }) => [
    accession,
    k === undefined ? source : `${source} --k ${k}`,
    title,
  ]);
  const table =
    rows.length > 0
      ? aligned([['Accession', 'Source', 'Title'], ...rows])
      : 'No title holds all of these words. Accessions and descriptions are not searched.';
  return { json, text: paragraphs(json.some(({ sandbox }) => sandbox) && SANDBOX_NOTICE, table) };
});

function descriptionText(dataset: DatasetDescription): string {
  const { accession, source, title, description, type, sampleCount, factors, suggestedDesign: design } = dataset;
  const rows = factors.map(({ name, levels }) => [
    name,
    listed(levels.map((level) => `"${level.name}" (${level.samples})`)),
  ]);
  return paragraphs(
    dataset.sandbox && SANDBOX_NOTICE,
    lines(`${accession}: ${title}`, description, `${sampleCount} samples, ${type}, from ${source}`),
    aligned([['Factor', 'Levels (samples)'], ...rows]),
    design &&
      `Suggested: factor ${design.factor}, reference ${design.reference}, test ${design.test}, covariates ${design.covariates?.join(', ') || 'none'}`,
  );
}

const SLOW_LOAD_MS = 10_000;

export const describe = withSession('worker', async (session) => {
  const dataset = withSource(parseInput(datasetChoice, { ...session.fields, accession: session.args[0] }));
  await session.expectWorker();
  const slow = setTimeout(
    say,
    SLOW_LOAD_MS,
    'The service is still loading it, or is down (`reactome-flow probe` tells which). Waiting up to 30 minutes.',
  );
  const json = await session.flow.describeDataset(dataset).finally(() => clearTimeout(slow));
  return { json, text: descriptionText(json) };
});

function methodText({ name, description, parameters }: Method): string {
  const rows = parameters.map((one) => [one.name, one.default, one.values?.join(', ') ?? one.type]);
  return lines(`${name}: ${description ?? ''}`, aligned([['Parameter', 'Default', 'Values'], ...rows], '  '));
}

export const methods = withSession('worker', async (session) => {
  await session.expectWorker();
  const json = await session.flow.methods();
  return {
    json,
    text: paragraphs(...json.map(methodText), 'Set one with --param NAME=VALUE. --json describes each.'),
  };
});
