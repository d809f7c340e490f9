import { geneId, type Genome } from './genome.js';
import { randomNormal, randomFrom } from './random.js';

export interface Column {
  name: string;
  treated: boolean;
  /** Samples of one batch share a shift in every gene, which a covariate can take out. */
  batch?: number;
}

const SCALES = {
  counts: (log2: number) => Math.round(2 ** log2),
  means: (log2: number) => Math.round(2 ** log2 * 10) / 100,
  log2: (log2: number) => Math.round(log2 * 100) / 100,
};

export interface MatrixSpec {
  corner: string;
  scale: keyof typeof SCALES;
  columns: Column[];
}

/** An expression matrix in which each gene set is shifted by its effect in the treated columns. */
export function generateMatrix(genome: Genome, datasetId: string, { corner, scale, columns }: MatrixSpec): string {
  const random = randomFrom(`${genome.seed} ${datasetId}`);
  const batches = Math.max(...columns.map(({ batch = 0 }) => batch)) + 1;
  const effects = Array.from({ length: genome.geneSets }, (_, set) => genome.setEffect(set));
  const lines = [[corner, ...columns.map(({ name }) => name)].join('\t')];
  for (let index = 0; index < genome.genes; index++) {
    const id = geneId(index);
    const effect = genome.map(id)?.sets.reduce((sum, set) => sum + (effects[set] ?? 0), 0) ?? 0;
    const level = 4.5 + 7.5 * random();
    const shifts = Array.from({ length: batches }, () => 0.3 * randomNormal(random));
    const cells = columns.map(({ treated, batch = 0 }) =>
      SCALES[scale](level + (treated ? effect : 0) + (shifts[batch] ?? 0) + 0.35 * randomNormal(random)),
    );
    lines.push(`${id}\t${cells.join('\t')}`);
  }
  return `${lines.join('\n')}\n`;
}
