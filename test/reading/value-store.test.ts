import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ValueStore } from '../../domain/reading/matrix/value-store.js';

test('every number is written in its shortest form, and comes back exactly as it went in', () => {
  const decimal = fc
    .tuple(fc.maxSafeNat(), fc.nat(12), fc.nat(15))
    .map(([digits, places, cut]) => Number(`${String(digits).slice(cut) || 0}e-${places}`));
  const number = fc
    .oneof(
      decimal,
      decimal.map((value) => -value),
      fc.double({ noDefaultInfinity: true }),
    )
    .filter((value) => !Object.is(value, -0));
  const roundTrips = fc.property(fc.array(number, { minLength: 1 }), (row) => {
    const store = new ValueStore();
    store.add(Float64Array.from(row));
    expect(store.text(0)).toBe(`\t${row.join('\t').replaceAll('NaN', 'NA')}`);
    expect(store.values(0)).toEqual(row);
  });
  fc.assert(roundTrips, { seed: 1, numRuns: 2000 });
});
