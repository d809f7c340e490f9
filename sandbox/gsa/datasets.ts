import type { MatrixSpec } from './generate.js';

/** What a dataset's summary and matrix are generated from. */
export interface DatasetSpec extends MatrixSpec {
  title: string;
  type: string;
  group?: string;
  samples: string[];
  factors: Record<string, string[]>;
  suggested?: Record<string, string>;
}

const times = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, at) => make(at));

/** Every patient gives both cell types under both conditions. */
function melanoma(title: string, type: string, patients: string[]): DatasetSpec {
  const samples = times(patients.length * 4, (at) => `X${101 + (at >> 2)}.${(at % 4) + 1}`);
  return {
    title,
    type,
    group: 'SANDBOX_MELANOMA',
    samples,
    factors: {
      'patient.id': patients.flatMap((patient) => times(4, () => patient)),
      condition: samples.map((_, at) => (at % 2 ? 'MCM' : 'MOCK')),
      'cell.type': samples.map((_, at) => (at % 4 < 2 ? 'TIBC' : 'PBMCB')),
    },
    suggested: {
      analysis_group: 'condition',
      comparison_group_1: 'MOCK',
      comparison_group_2: 'MCM',
      covariates: 'patient.id,cell.type',
    },
    corner: '',
    scale: type === 'rnaseq_counts' ? 'counts' : 'log2',
    columns: samples.map((name, at) => ({ name, treated: at % 2 === 1, batch: at >> 2 })),
  };
}

/** The summary counts `Cluster 1, 2, 3`; the matrix went through R, and has `Cluster.1, .10, .11`. */
function clusters(title: string, treated: boolean[], factors: DatasetSpec['factors']): DatasetSpec {
  const columns = treated.map((treated, at) => ({ name: `Cluster.${at + 1}`, treated }));
  return {
    title,
    type: 'rnaseq_counts',
    samples: times(treated.length, (at) => `Cluster ${at + 1}`),
    factors,
    corner: '',
    scale: 'means',
    columns: columns.sort((a, b) => (a.name < b.name ? -1 : 1)),
  };
}

function bCells(): DatasetSpec {
  const memory = [...times(7, String), 'switched resting', 'switch activated'].map((kind) => `Memory ${kind}`);
  const types = ['Naive', ...memory, 'Double negative', 'Plasmablast', 'Plasma cell'];
  const groups = types.map((type) => type.replace(/^Memory.*/, 'Memory').replace(/^Plasma.*/, 'Plasma.like'));
  const treated = groups.map((group) => group === 'Plasma.like');
  return {
    ...clusters('Sandbox B cell clusters', treated, { 'cell.type': types, 'cell.group': groups }),
    group: 'SANDBOX_SINGLE_CELL',
    // As on the real service, this suggestion cannot be run: its second group has two samples.
    suggested: { analysis_group: 'cell.group', comparison_group_1: 'Memory', comparison_group_2: 'Plasma.like' },
  };
}

function singleCell(k: number): DatasetSpec {
  const treated = times(k, (at) => at >= k / 2);
  const factors = { disease: treated.map((diseased) => (diseased ? 'melanoma' : 'normal')) };
  return clusters('Sandbox melanoma single-cell clusters', treated, factors);
}

/** Four normal samples, then four of melanoma. */
function caseControl(title: string, type: string, corner: string, prefix: string, factor: string): DatasetSpec {
  const columns = times(8, (at) => ({ name: `${prefix}${at + 1}`, treated: at >= 4, batch: at % 2 }));
  return {
    title,
    type,
    samples: columns.map(({ name }) => name),
    factors: {
      [factor]: columns.map(({ treated }) => (treated ? 'melanoma' : 'normal')),
      batch: columns.map(({ batch }) => (batch ? 'second' : 'first')),
    },
    corner,
    scale: type === 'rnaseq_counts' ? 'counts' : 'log2',
    columns,
  };
}

/** Eight samples, each with a RIBO and an RNA column. Treatment changes translation only. */
function riboSeq(): DatasetSpec {
  const columns = times(16, (at) => {
    const [batch, dosed, assay] = [at % 4, at % 8 >= 4, at < 8 ? 'RIBO' : 'RNA'];
    const sample = `Sample${5 * batch + (dosed ? 1 : 5)}`;
    return { name: `${sample}_${assay}`, sample, assay, dosed, batch, treated: dosed && assay === 'RIBO' };
  });
  return {
    title: 'Sandbox Ribo-seq',
    type: 'ribo_rna_seq',
    group: 'SANDBOX_RIBO',
    samples: columns.map(({ name }) => name),
    factors: {
      'patient.id': columns.map(({ sample }) => sample),
      SeqType: columns.map(({ assay }) => assay),
      condition_id: columns.map(({ dosed }) => (dosed ? '1' : '2')),
      condition: columns.map(({ dosed }) => (dosed ? 'treated' : 'untreated')),
      batch: columns.map(({ batch }) => String(batch + 1)),
    },
    // As on the real service, this leaves out SeqType and makes the treated group the reference.
    suggested: { analysis_group: 'condition', comparison_group_1: 'treated', comparison_group_2: 'untreated' },
    corner: '',
    scale: 'counts',
    columns,
  };
}

const PATIENTS = ['P1', 'P2', 'P3', 'P4'];

/** Source, accession and spec. Only the single-cell Atlas's spec depends on `k`. */
type BuiltIn = [source: string, id: string, spec: (k: number) => DatasetSpec];

export const NEWER_BUILT_IN: BuiltIn[] = [['example_datasets', 'EXAMPLE_RIBO_SEQ', riboSeq]];

export const BUILT_IN: BuiltIn[] = [
  ['example_datasets', 'EXAMPLE_MEL_RNA', () => melanoma('Sandbox melanoma RNA-seq', 'rnaseq_counts', PATIENTS)],
  [
    'example_datasets',
    'EXAMPLE_MEL_PROT',
    () => melanoma('Sandbox melanoma proteomics', 'proteomics_int', [...PATIENTS, 'all']),
  ],
  ['example_datasets', 'EXAMPLE_SC_B_CELLS', bCells],
  [
    'ebi_gxa',
    'E-MTAB-990001',
    () => caseControl('Sandbox melanoma skin biopsies', 'rnaseq_counts', 'Gene ID', 'ERR99000', 'disease'),
  ],
  ['ebi_sc_gxa', 'E-CURD-990002', singleCell],
  [
    'grein',
    'GSE9900003',
    () => caseControl('Sandbox melanoma cell lines', 'rnaseq_counts', 'gene', 'GSM990030', 'disease state'),
  ],
  [
    'geo_microarray',
    'GSE9900004',
    () => caseControl('Sandbox melanoma microarray', 'microarray_norm', '', 'GSM990040', 'disease state'),
  ],
];
