const dot = (a: number[], b: number[]): number => a.reduce((sum, value, index) => sum + value * (b[index] ?? 0), 0);

/** Gram-Schmidt, a column at a time. `add` is false for a column that the earlier ones already span. */
export function independentColumns(): { add(column: number[]): boolean; rank(): number } {
  const basis: number[][] = [];
  return {
    add(column) {
      let rest = column;
      for (const axis of basis) {
        const along = dot(rest, axis);
        if (along !== 0) rest = rest.map((value, index) => value - along * (axis[index] ?? 0));
      }
      const length = Math.sqrt(dot(rest, rest));
      if (length < 1e-7) return false;
      basis.push(rest.map((value) => value / length));
      return true;
    },
    rank: () => basis.length,
  };
}
