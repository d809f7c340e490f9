import * as Plot from '@observablehq/plot';
// The same library as 'linkedom' in one file, which loads in a fraction of the time.
import { DOMParser } from 'linkedom/worker';
import type { Pathway } from '../../../domain/results/pathways.js';
import { singleLine } from '../../../domain/text/escaping.js';
import { Html, html, type Content } from './html.js';

/** Narrow enough to stay legible on a phone; a wider screen holds two. */
const WIDTH = 440;

/** Vermilion and blue are from Okabe and Ito's palette, which every kind of colour vision tells apart. */
export const colours = { Up: '#d55e00', Down: '#0072b2', neutral: '#4b5563', faint: '#c3c8cf' };

export const colourOf = (direction: Pathway['direction'], significant: boolean): string =>
  significant ? colours[direction ?? 'neutral'] : colours.faint;

export const arrow = (direction: Pathway['direction']): string => (direction ? { Up: '▲', Down: '▼' }[direction] : '');

/** Cuts from the middle, since the names of samples, groups and sibling pathways often differ only at their end. */
export function shorten(text: string, length: number): string {
  const letters = [...singleLine(text)];
  const tail = Math.floor(length / 3);
  if (letters.length > length) letters.splice(length - tail - 1, letters.length - length + 1, '…');
  return letters.join('');
}

/** −log₁₀ for a set of probabilities. Zero has no logarithm, so it stands a little beyond all the others. */
export function evidenceScale(probabilities: (number | null)[]): (probability: number) => number {
  const smallest = probabilities.reduce<number>((least, p) => (p !== null && p > 0 && p < least ? p : least), 0.001);
  return (probability) => (probability > 0 ? -Math.log10(probability) : -Math.log10(smallest) * 1.1);
}

export const zeroRemark = (probabilities: (number | null)[]): string =>
  probabilities.includes(0) ? 'A value reported as 0 is drawn just beyond the strongest of the others. ' : '';

export function extent(values: number[]): [number, number] {
  return [values.reduce((a, b) => Math.min(a, b), Infinity), values.reduce((a, b) => Math.max(a, b), -Infinity)];
}

export interface Point {
  x: number;
  y: number;
  colour: string;
  name: string;
}

const GRID = 130;
const NAMED = 60;

/** Dots, most important first. One that another of its colour would cover is left out, which bounds the file. */
export function cloud(points: Point[]): Plot.Markish {
  const [[left, right], [bottom, top]] = [extent(points.map(({ x }) => x)), extent(points.map(({ y }) => y))];
  const taken = new Set<string>();
  const visible = points.filter(({ x, y, colour }) => {
    const place = [Math.round((GRID * x) / (right - left || 1)), Math.round((GRID * y) / (top - bottom || 1)), colour];
    return !taken.has(place.join()) && taken.add(place.join());
  });
  const named = new Set(visible.slice(0, NAMED));
  const title = (point: Point): string => (named.has(point) ? singleLine(point.name) : '');
  return [...new Set([colours.faint, ...visible.map(({ colour }) => colour)])].map((fill) =>
    Plot.dot(
      visible.filter(({ colour }) => colour === fill),
      { x: 'x', y: 'y', r: 2.3, fill, fillOpacity: 0.75, title },
    ),
  );
}

function svg(options: Plot.PlotOptions): Html {
  const document = new DOMParser().parseFromString('<html></html>', 'text/html');
  const drawn: unknown = Plot.plot({ document, width: WIDTH, ...options });
  // Coordinates come with up to 17 digits. Only attributes of geometry are touched, and they hold no one's text.
  const geometry = /(?<=<[a-z]+ [^<>]*)\b(?:c?[xy][12]?|width|height|transform|d)="[^"<>]*"/g;
  return new Html(String(drawn).replace(geometry, (attribute) => attribute.replace(/(\.\d\d)\d+(?![\de])/g, '$1')));
}

export interface Figure {
  title: string;
  plot: Plot.PlotOptions;
  /** Colours and what they mean. */
  legend: [string, string][];
  caption: Content;
}

export function figure({ title, plot, legend, caption }: Figure): Html {
  const keys = legend.map(([colour, text]) => html`<li><i style="background:${colour}"></i>${text}</li>`);
  // A plot that sets its own width keeps most of it, and scrolls where the screen is narrower.
  return html`<figure class="${plot.width ? 'wide' : 'narrow'}" style="--width:${plot.width ?? WIDTH}px">
    <h3>${title}</h3>
    <ul class="legend">
      ${keys}
    </ul>
    <div class="scroll" role="img" aria-label="${title}">${svg(plot)}</div>
    <figcaption>${caption}</figcaption>
  </figure>`;
}
