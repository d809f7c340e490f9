import * as Plot from '@observablehq/plot';
import { isSignificant, SIGNIFICANCE } from '../../../domain/results/pathways.js';
import { fdrLabel, formatProbability } from '../../../domain/results/phrases.js';
import { counted, formatCount } from '../../../domain/text/format.js';
import { cloud, colours, evidenceScale, figure, shorten, zeroRemark, arrow, type Point } from './figure.js';
import { html, note, type Content, type Html } from './html.js';
import type { Result, Scored, Tested, TestedRow } from './results.js';

const ROWS = 12;
const AGREE = '#007a5a';
const DISAGREE = '#1f2933';

/** The pathways that both lists hold, matched by identifier. */
function shared<Row extends { id: string }>(first: Row[], second: Row[]): [Row, Row][] {
  const byId = new Map(second.map((row) => [row.id, row]));
  return first.flatMap((row): [Row, Row][] => {
    const other = row.id === '' ? undefined : byId.get(row.id);
    return other ? [[row, other]] : [];
  });
}

const pairName = (a: Result, b: Result): string => `${a.dataset.name} and ${b.dataset.name}`;

const nothingShared = (a: Result, b: Result): Html => note(`There are no values to compare between ${pairName(a, b)}.`);

function scatter(points: Point[], a: Result, b: Result, measure: (result: Result) => string): Plot.PlotOptions {
  const axis = (result: Result): Plot.ScaleOptions => ({
    label: `${shorten(result.dataset.name, 24)}: ${measure(result)}`,
    nice: true,
    ticks: 6,
    grid: true,
  });
  const zero = { stroke: colours.neutral };
  const marks = [Plot.ruleX([0], zero), Plot.ruleY([0], zero), cloud(points)];
  return { height: 380, marginTop: 28, marginBottom: 42, x: axis(a), y: axis(b), marks };
}

function agreement(a: Tested, b: Tested): Html {
  const values = [...a.pathways, ...b.pathways].map(({ fdr }) => fdr);
  const evidence = evidenceScale(values);
  const signed = ({ fdr, direction }: TestedRow): number | null =>
    fdr === null || direction === null ? null : evidence(fdr) * (direction === 'Up' ? 1 : -1);
  const points = shared(a.pathways, b.pathways).flatMap(([first, second]) => {
    const [x, y] = [signed(first), signed(second)];
    const verdict = first.direction === second.direction ? AGREE : DISAGREE;
    const colour = isSignificant(first) && isSignificant(second) ? verdict : colours.faint;
    return x === null || y === null ? [] : [{ x, y, colour, name: first.name }];
  });
  if (points.length === 0) return nothingShared(a, b);
  const count = (colour: string): string => formatCount(points.filter((point) => point.colour === colour).length);
  return figure({
    title: pairName(a, b),
    legend: [
      [AGREE, `Both below ${SIGNIFICANCE}, same direction: ${count(AGREE)}`],
      [DISAGREE, `Both below ${SIGNIFICANCE}, opposite: ${count(DISAGREE)}`],
      [colours.faint, `All others: ${count(colours.faint)}`],
    ],
    plot: scatter(points, a, b, ({ dataset }) => `signed −log₁₀ ${fdrLabel(dataset)}`),
    caption: [
      `${counted(points.length, 'pathway')} with a result in both. Up is positive and Down is negative. `,
      zeroRemark(values),
    ],
  });
}

function variability(a: Scored, b: Scored): Html {
  const points = shared(a.pathways, b.pathways).flatMap(([{ deviation: x, name }, { deviation: y }]) =>
    x === null || y === null ? [] : [{ x, y, colour: colours.neutral, name }],
  );
  if (points.length === 0) return nothingShared(a, b);
  return figure({
    title: pairName(a, b),
    legend: [],
    plot: scatter(points, a, b, () => 'standard deviation of scores'),
    caption: `${counted(points.length, 'pathway')} scored in both. Scores are relative to their own dataset, so only their spread is compared.`,
  });
}

function verdict(row: TestedRow | undefined, { whole }: Tested): Html {
  if (!row) return html`<td class="note">${whole ? 'not tested' : 'not known'}</td>`;
  const text = `${arrow(row.direction)} ${formatProbability(row.fdr)}`;
  return html`<td class="${isSignificant(row) ? (row.direction ?? '') : 'note'}">${text}</td>`;
}

/** Every dataset's best pathways, and how each fares in the others. */
function sideBySide(results: Tested[]): Html {
  const each = Math.ceil(ROWS / results.length);
  const best = new Map(results.flatMap(({ pathways }) => pathways.slice(0, each)).map(({ id, name }) => [id, name]));
  best.delete('');
  const cells = (id: string): Html[] =>
    results.map((result) =>
      verdict(
        result.pathways.find((row) => row.id === id),
        result,
      ),
    );
  return html`<figure>
    <h3>The top pathways of each, side by side</h3>
    <div class="scroll">
      <table class="side-by-side">
        <thead>
          <tr>
            <th>Pathway</th>
            ${results.map(({ dataset }) => html`<th>${dataset.name}<small>${fdrLabel(dataset)}</small></th>`)}
          </tr>
        </thead>
        <tbody>
          ${[...best].map(
            ([id, name]) =>
              html`<tr>
                <td>${name}</td>
                ${cells(id)}
              </tr>`,
          )}
        </tbody>
      </table>
    </div>
    <figcaption>
      ▲ is Up and ▼ is Down; bold is below ${SIGNIFICANCE}. A pathway that is significant in only one dataset has not
      been shown to differ between them.
    </figcaption>
  </figure>`;
}

const againstFirst = <Kind>([first, ...rest]: Kind[], draw: (a: Kind, b: Kind) => Html): Html[] =>
  first ? rest.map((other) => draw(first, other)) : [];

export function comparison(results: Result[]): Content {
  const tested = results.filter((result) => result.kind === 'tested');
  const scored = results.filter((result) => result.kind === 'scored');
  if (tested.length < 2 && scored.length < 2) return false;
  return html`<section id="comparison">
    <h2>The datasets compared</h2>
    <ul>
      ${tested.map(({ dataset }) => html`<li><b>${dataset.name}:</b> ${dataset.direction}</li>`)}
    </ul>
    ${results.some(({ whole }) => !whole) && note('Only the pathways that could be read are compared.')}
    <div class="figures">
      ${tested.length > 1 && sideBySide(tested)} ${againstFirst(tested, agreement)} ${againstFirst(scored, variability)}
    </div>
  </section>`;
}
