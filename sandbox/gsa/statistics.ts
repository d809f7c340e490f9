export function mean<Item>(items: Item[], valueOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + valueOf(item), 0) / items.length;
}

export function dot(a: number[], b: number[]): number {
  let total = 0;
  for (let at = 0; at < a.length; at++) total += (a[at] ?? 0) * (b[at] ?? 0);
  return total;
}

/** Returns a function that gives a value's z-score among `values`. */
export function zScorer(values: number[]): (value: number) => number {
  const centre = mean(values, Number);
  const deviation = Math.sqrt(mean(values, (value) => (value - centre) ** 2));
  return (value) => (deviation > 1e-12 ? (value - centre) / deviation : 0);
}

/** The two-sided normal tail, by Börjesson and Sundberg's approximation (within 0.3%). */
export function twoSidedP(z: number): number {
  const x = Math.abs(z);
  const density = Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI);
  return Math.min(1, Math.max(1e-300, (2 * density) / (0.661 * x + 0.339 * Math.sqrt(x * x + 5.51))));
}

/** Benjamini-Hochberg, for p-values in ascending order. */
export function adjust(ascending: number[]): number[] {
  let lowest = 1;
  return ascending
    .map((p, at) => (p * ascending.length) / (at + 1))
    .reverse()
    .map((scaled) => (lowest = Math.min(lowest, scaled)))
    .reverse();
}

export interface Fit {
  logFC: number;
  standardError: number;
  t: number;
  /** The normal deviate with about the same tail as `t`. */
  z: number;
}

export type Model = (values: number[]) => Fit;

/**
 * Least squares for one `contrast`, allowing for the given factors.
 * Undefined if they are confounded with the contrast or leave no degree of freedom.
 */
export function linearModel(contrast: number[], factors: string[][]): Model | undefined {
  const basis: number[][] = [];
  const orthogonalise = (vector: number[]): number[] =>
    basis.reduce((rest, axis) => {
      const projection = dot(rest, axis);
      return rest.map((value, at) => value - projection * (axis[at] ?? 0));
    }, vector);

  const indicators = factors.flatMap((labels) =>
    [...new Set(labels)].map((level) => labels.map((label) => Number(label === level))),
  );
  for (const column of [contrast.map(() => 1), ...indicators]) {
    const rest = orthogonalise(column);
    const length = Math.sqrt(dot(rest, rest));
    if (length > 1e-6) basis.push(rest.map((value) => value / length));
  }

  const x = orthogonalise(contrast);
  const xx = dot(x, x);
  const df = contrast.length - basis.length - 1;
  if (xx < 1e-9 || df < 1) return undefined;

  return (values) => {
    const logFC = dot(x, values) / xx;
    let residual = dot(values, values) - logFC * logFC * xx;
    for (const axis of basis) residual -= dot(axis, values) ** 2;
    // The added variance keeps a gene without noise finite.
    const standardError = Math.sqrt((Math.max(0, residual) / df + 0.001) / xx);
    const t = logFC / standardError;
    const z = Math.sign(t) * Math.sqrt(df * Math.log1p((t * t) / df));
    return { logFC, standardError, t, z: (z * (8 * df + 1)) / (8 * df + 3) };
  };
}
