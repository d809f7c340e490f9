export const SOURCES = new Map([
  ['example_datasets', 'Example datasets'],
  ['ebi_gxa', 'Expression Atlas'],
  ['ebi_sc_gxa', 'Single Cell Expression Atlas'],
  ['grein', 'GREIN'],
  ['geo_microarray', 'GEO'],
]);

export const NORMALISATIONS = {
  discrete_norm_function: ['TMM', 'RLE', 'upperquartile', 'none'],
  continuous_norm_function: ['none', 'scale', 'quantile', 'cyclicloess'],
};

const TYPES = {
  rnaseq_counts: 'RNA-seq read counts',
  rnaseq_norm: 'Normalised RNA-seq values, log2',
  proteomics_int: 'Protein intensities, log2',
  proteomics_sc: 'Spectral counts',
  microarray_norm: 'Normalised microarray values, log2',
};
const NEWER_TYPES = { ribo_rna_seq: 'Matched Ribo-seq and RNA-seq counts' };

function parameter(name: string, type: string, scope: string, fallback: string, description: string): object {
  return { name, display_name: name.replaceAll('_', ' '), type, scope, default: fallback, description };
}

const SHARED = [
  parameter('use_interactors', 'bool', 'analysis', 'False', 'Extend pathways with interactors.'),
  parameter('include_disease_pathways', 'bool', 'analysis', 'True', 'Test disease pathways too.'),
  parameter('max_missing_values', 'float', 'dataset', '0.5', 'The share of missing values at which a gene is dropped.'),
  parameter('create_reactome_visualization', 'bool', 'common', 'True', 'Make a Pathway Browser link.'),
  parameter('create_reports', 'bool', 'common', 'False', 'Make Excel and PDF reports.'),
  parameter('email', 'string', 'common', '', 'The address to notify.'),
  parameter('reactome_server', 'string', 'common', 'production', 'Which Reactome server to use.'),
];
const NORMALISING = Object.entries(NORMALISATIONS).map(([name, values]) => ({
  ...parameter(name, 'string', 'dataset', values[0] ?? '', 'How samples are made comparable.'),
  values,
}));
const PAIRING = parameter('sample_groups', 'string', 'dataset', '', 'The covariate that pairs the samples.');
const SET_LIMITS = [
  parameter('pathways', 'string', 'analysis', '', 'Score only these pathways, separated by commas.'),
  parameter('min_size', 'int', 'analysis', '1', 'The fewest genes in a scored pathway.'),
  parameter('max_size', 'int', 'analysis', '1000', 'The most genes in a scored pathway.'),
];

export interface Method {
  name: string;
  description: string;
  parameters: object[];
  data_types?: string[];
}

export function listMethods(newer: boolean): Method[] {
  const method = (name: string, does: string, own: object[], types: object = TYPES): Method => ({
    name,
    ...(newer && { data_types: Object.keys(types) }),
    description: `Sandbox stand-in for ${name}: ${does}.`,
    parameters: [...SHARED, ...own],
  });
  return [
    method('PADOG', 'compares two groups, giving less weight to genes in many pathways', [PAIRING, ...NORMALISING]),
    method('Camera', 'compares two groups, allowing for covariates', NORMALISING),
    method('ssGSEA', 'scores every pathway in every sample', SET_LIMITS),
    ...(newer ? [method('terapadog', 'PADOG for Ribo-seq', [], NEWER_TYPES)] : []),
  ];
}

export function listTypes(newer: boolean): { id: string; name: string; description: string }[] {
  const types = Object.entries({ ...TYPES, ...(newer && NEWER_TYPES) });
  return types.map(([id, name]) => ({ id, name, description: `${name}.` }));
}

export function listSources(): object[] {
  const id = { name: 'dataset_id', display_name: 'Dataset', type: 'string', description: 'Its id.', required: true };
  const k = { name: 'k', display_name: 'K', type: 'int', description: 'The number of clusters.', required: true };
  return [...SOURCES].map(([source, name]) => ({
    id: source,
    name,
    description: `Sandbox stand-in for ${name}.`,
    parameters: source === 'ebi_sc_gxa' ? [id, k] : [id],
  }));
}
