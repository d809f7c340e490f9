import * as Plot from '@observablehq/plot';
import { counted } from '../../../domain/text/format.js';
import { colours, extent, figure, shorten } from './figure.js';
import { note, type Html } from './html.js';
import type { Scored } from './results.js';

const ROWS = 30;
const COLUMNS = 60;
const MIDDLE = '#f4f4f2';

/** All of `count` positions, or as many as fit, evenly spaced from the first to the last. */
const spaced = (count: number): number[] =>
  Array.from({ length: Math.min(count, COLUMNS) }, (_, index) =>
    count <= COLUMNS ? index : Math.round((index * (count - 1)) / (COLUMNS - 1)),
  );

/** Nothing can measure text here, so this allows for wide letters. */
const roomFor = (labels: string[]): number => 24 + 7 * Math.max(...labels.map(({ length }) => length));

export function heatmap({ pathways, samples }: Scored): Html {
  const top = pathways.slice(0, ROWS);
  const columns = spaced(samples.length);
  // Rows and columns go by position, since names may repeat.
  const cells = top.flatMap(({ scores }, row) =>
    columns.map((column) => ({ row, column, score: scores[column] ?? null })),
  );
  const known = cells.flatMap(({ score }) => (score === null ? [] : [Math.abs(score)]));
  if (known.length === 0) return note('There is no heatmap, because there are no scores to draw.');
  const reach = extent(known)[1] || 1;
  const missing = cells.filter(({ score }) => score === null);
  const names = columns.map((column) => shorten(samples[column] ?? '', 24));
  const labels = top.map(({ name }) => shorten(name, 52));
  const [marginTop, marginLeft] = [roomFor(names), roomFor(labels)];
  return figure({
    title: 'Pathways that vary most between samples',
    legend: [
      [colours.Down, `Score −${reach.toPrecision(2)}`],
      [MIDDLE, '0'],
      [colours.Up, `+${reach.toPrecision(2)}`],
    ],
    caption: [
      `The ${counted(top.length, 'pathway')} with the largest standard deviation, and the samples in the matrix’s order. `,
      'Pathways of few genes tend to vary most. ',
      columns.length < samples.length &&
        `Only ${columns.length} of the ${counted(samples.length, 'sample')} are drawn, evenly spaced; all count towards the ranking. `,
      missing.length > 0 && 'A cross marks a missing score. ',
    ],
    plot: {
      width: marginLeft + 10 + Math.max(80, columns.length * Math.max(13, Math.min(40, 540 / columns.length))),
      height: marginTop + 19 * top.length + 4,
      marginTop,
      marginLeft,
      marginRight: 10,
      marginBottom: 4,
      padding: 0,
      x: {
        domain: columns,
        axis: 'top',
        label: null,
        tickSize: 0,
        tickRotate: -90,
        tickFormat: (_, index) => names[index],
      },
      y: { label: null, tickSize: 0, tickFormat: (row: number) => labels[row] },
      color: {
        type: 'linear',
        domain: [-reach, 0, reach],
        range: [colours.Down, MIDDLE, colours.Up],
        interpolate: 'lab',
      },
      marks: [
        Plot.cell(cells, { x: 'column', y: 'row', fill: 'score', inset: 0.5 }),
        Plot.text(missing, { x: 'column', y: 'row', text: () => '×' }),
      ],
    },
  });
}
