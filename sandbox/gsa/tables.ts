import { setId, type Genome } from './genome.js';
import { sanitiseName } from './matrix.js';
import { adjust, mean, zScorer, twoSidedP, type Fit } from './statistics.js';

/** A row that was mapped and passed the filter. */
export interface NormalisedGene {
  id: string;
  sets: number[];
  values: number[];
  /** The values on a normalised log2 scale. */
  logValues: number[];
}

export interface TestedGene {
  id: string;
  sets: number[];
  average: number;
  fit: Fit;
  /** The gene-level statistic that the set tests average. */
  score: number;
}

/** A number as Python prints a float: `142.0`, `1e-05`. */
function float(value: number): string {
  if (Number.isInteger(value)) return value.toFixed(1);
  return Math.abs(value) < 1e-4 ? value.toExponential().replace(/e-(\d)$/, 'e-0$1') : String(value);
}

function tsv(header: string[], rows: (string | number)[][]): string {
  const print = (cell: string | number): string => (typeof cell === 'number' ? float(cell) : cell);
  return `${[header, ...rows].map((row) => row.map(print).join('\t')).join('\n')}\n`;
}

function bySet<G extends { sets: number[] }>(genes: G[]): [set: number, members: G[]][] {
  const sets: G[][] = [];
  for (const gene of genes) {
    for (const set of gene.sets) {
      while (sets.length <= set) sets.push([]);
      sets[set]?.push(gene);
    }
  }
  return [...sets.entries()].filter(([, members]) => members.length > 0);
}

/** The z-score of a set's mean, against random sets of the same size. */
function setScore(genes: TestedGene[], valueOf: (gene: TestedGene) => number): (members: TestedGene[]) => number {
  const standardise = zScorer(genes.map(valueOf));
  return (members) => standardise(mean(members, valueOf)) * Math.sqrt(members.length);
}

const direction = (change: number): string => (change > 0 ? 'Up' : 'Down');
const meanChange = (members: TestedGene[]): number => mean(members, ({ fit }) => fit.logFC);
const COMMON_COLUMNS = ['Pathway', 'Name', 'Direction', 'FDR', 'PValue', 'NGenes'];

/** The direction comes from the test, so it can disagree with the sign of the mean change. */
export function cameraTable(genome: Genome, genes: TestedGene[]): string {
  const score = setScore(genes, (gene) => gene.score);
  const sets = bySet(genes)
    .map(([set, members]) => ({ set, members, z: score(members) }))
    .sort((a, b) => Math.abs(b.z) - Math.abs(a.z));
  const fdr = adjust(sets.map(({ z }) => twoSidedP(z)));
  return tsv(
    [...COMMON_COLUMNS, 'av_foldchange'],
    sets.map(({ set, members, z }, at) => {
      return [
        setId(set),
        genome.setName(set),
        direction(z),
        fdr[at] ?? 1,
        twoSidedP(z),
        members.length,
        meanChange(members),
      ];
    }),
  );
}

/** `FDR` is the weighted score's raw p-value, in the steps that 1,000 permutations give. */
export function padogTable(genome: Genome, genes: TestedGene[]): string {
  const plain = setScore(genes, ({ score }) => Math.abs(score));
  const weighted = setScore(genes, ({ score, sets }) => Math.abs(score) * (1 + 1 / sets.length));
  const p = (z: number): number => Math.round(1000 * (z > 0 ? twoSidedP(z) / 2 : 1 - twoSidedP(z) / 2)) / 1000 || 1e-5;
  const sets = bySet(genes)
    .map(([set, members]) => ({ set, size: members.length, t: plain(members), w: weighted(members), members }))
    .sort((a, b) => b.w - a.w);
  return tsv(
    [...COMMON_COLUMNS, 'MeanAbsT0', 'MeanWeightT0', 'av_foldchange'],
    sets.map(({ set, size, t, w, members }) => {
      const change = meanChange(members);
      return [setId(set), genome.setName(set), direction(change), p(w), p(t), String(size), t, w, change];
    }),
  );
}

/** Each gene's adjusted p-value under one of its fits, most significant first. */
function adjusted<G>(genes: G[], fitOf: (gene: G) => Fit): Map<G, number> {
  const ranked = genes.toSorted((a, b) => Math.abs(fitOf(b).z) - Math.abs(fitOf(a).z));
  const fdr = adjust(ranked.map((gene) => twoSidedP(fitOf(gene).z)));
  return new Map(ranked.map((gene, at) => [gene, fdr[at] ?? 1]));
}

export function foldChangeTable(genes: TestedGene[]): string {
  return tsv(
    ['Identifier', 'logFC', 'AveExpr', 't', 'P.Value', 'adj.P.Val', 'B'],
    [...adjusted(genes, ({ fit }) => fit)].map(([{ id, average, fit }, fdr]) => {
      return [id, fit.logFC, average, fit.t, twoSidedP(fit.z), fdr, fit.z ** 2 / 2 - 6];
    }),
  );
}

/** Terapadog's fold changes, in DESeq2's columns. `logFC` is the change in translational efficiency. */
export function riboTable(genes: (TestedGene & { ribo: Fit; rna: Fit })[]): string {
  const [riboFdr, rnaFdr] = [adjusted(genes, ({ ribo }) => ribo), adjusted(genes, ({ rna }) => rna)];
  return tsv(
    'Identifier baseMean logFC lfcSE stat P.Value adj.P.Val RIBO_FC RIBO_padj RNA_FC RNA_padj'.split(' '),
    [...adjusted(genes, ({ fit }) => fit)].map(([gene, fdr]) => {
      const { id, average, fit, ribo, rna } = gene;
      const assays = [ribo.logFC, riboFdr.get(gene) ?? 1, rna.logFC, rnaFdr.get(gene) ?? 1];
      return [id, average, fit.logFC, fit.standardError, fit.t, twoSidedP(fit.z), fdr, ...assays];
    }),
  );
}

/** A score in (-1, 1) for each sample: how high the set's genes are in it, against the other samples. */
export function scoreTable(
  genome: Genome,
  genes: NormalisedGene[],
  samples: string[],
  wanted: (id: string, size: number) => boolean,
): string | undefined {
  const standardised = genes.map(({ sets, logValues }) => ({ sets, z: logValues.map(zScorer(logValues)) }));
  const rows = bySet(standardised)
    .filter(([set, members]) => wanted(setId(set), members.length))
    .map(([set, members]) => [
      setId(set),
      genome.setName(set),
      ...samples.map((_, at) => Math.tanh(mean(members, ({ z }) => z[at] ?? 0))),
    ]);
  return rows.length > 0 ? tsv(['Pathway', 'Name', ...samples.map(sanitiseName)], rows) : undefined;
}

export function valueTable(genes: NormalisedGene[], samples: string[]): string {
  return tsv(
    ['Identifier', ...samples.map(sanitiseName)],
    genes.map(({ id, values }) => [id, ...values]),
  );
}
