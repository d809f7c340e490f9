import { randomFrom } from './random.js';

export interface GenomeOptions {
  seed?: number | string;
  size?: { genes?: number; geneSets?: number };
}

export interface Gene {
  protein: string;
  /** The indexes of the gene sets that hold it. */
  sets: number[];
}

const OWN_PREFIX = 'SBXG';
const TOPICS = ['signalling', 'transport', 'repair', 'assembly', 'turnover', 'folding', 'recycling'];
/** Endings that trip a careless CSV, terminal, Markdown or HTML writer. */
const AWKWARD_ENDINGS = [
  '',
  ', early and late',
  ' of β-sandboxin (Größe)',
  ' via *SBX_1* | [SBX2] <`3`>',
  ', "5′ end"',
];

/** Invented genes and gene sets. Membership follows from a hash of the identifier, so any identifier has a place. */
export class Genome {
  readonly seed: number | string;
  readonly genes: number;
  readonly geneSets: number;

  constructor({ seed = 1, size }: GenomeOptions = {}) {
    this.seed = seed;
    this.genes = size?.genes ?? 15_000;
    this.geneSets = size?.geneSets ?? 2_500;
  }

  /** About half of the sandbox's own genes map, as in a real transcriptome, and most other identifiers do. */
  map(identifier: string): Gene | undefined {
    if (identifier === '' || identifier.startsWith('UNMAPPED')) return undefined;
    const random = randomFrom(`${this.seed} ${identifier}`);
    if (random() < (identifier.startsWith(OWN_PREFIX) ? 0.45 : 0.04)) return undefined;

    const sets: number[] = [];
    const mostSets = Math.min(20, Math.max(3, this.geneSets / 10));
    for (let draws = Math.ceil(random() * mostSets); draws > 0; draws--) {
      const set = Math.floor(this.geneSets * random() ** 1.6); // Early sets are the large ones.
      if (!sets.includes(set)) sets.push(set);
    }
    return { protein: `SBXP${Math.floor(random() * 1e6)}`, sets };
  }
}

export const geneId = (index: number): string => OWN_PREFIX + String(index + 1).padStart(11, '0');

/** Shaped like a Reactome id, in a range that Reactome does not use. */
export const setId = (set: number): string => `R-HSA-${99_000_001 + set}`;

export function setName(set: number): string {
  return `Synthetic ${TOPICS[set % TOPICS.length]} ${set + 1}${AWKWARD_ENDINGS[set % 10] ?? ''}`;
}

/** The log2 change that generated datasets give a set's genes in their treated samples. */
export function plantedEffect(set: number): number {
  if (set % 80 === 2) return 1;
  return set % 80 === 3 ? -1 : 0;
}
