import type { Layout } from '../structure.js';
import { featureCounts } from './feature-counts.js';
import { gct } from './gct.js';
import { geoSeries } from './geo-series.js';
import { longTable } from './long-table.js';
import { maxQuant } from './maxquant.js';
import { networkAnalyst } from './network-analyst.js';
import { oneSample } from './one-sample.js';

/** Tried in this order. A file that none of them claims is read as a plain matrix. */
export const layouts: Layout[] = [gct, geoSeries, maxQuant, featureCounts, networkAnalyst, longTable, oneSample];
