import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { joinByName } from '../../domain/datasets/sample-names.js';

test.each([
  ['equal names in another order', ['b', 'a'], ['a', 'spare', 'b'], [2, 0]],
  ['columns renamed by R', ['X1.a', 'Cluster.10', 'Cluster.1'], ['Cluster 1', 'Cluster 10', '1-a'], [2, 1, 0]],
  ['names renamed by R', ['1-a', 'b c'], ['b.c', 'X1.a'], [1, 0]],
  ['BAM paths', ['/run/b.sorted.bam', 'C:\\run\\aAligned.sortedByCoord.out.bam'], ['a', 'b'], [1, 0]],
  ['BAM paths among the names', ['b', 'a'], ['run/a.bam', 'run/b.bam'], [1, 0]],
  ['BAM paths renamed by R', ['X.run.ko.1.bam', 'X.run.wt.1.bam'], ['wt-1', 'ko-1'], [1, 0]],
  ['an equal name before a respelled one', ['X1', '1'], ['1', 'X1'], [1, 0]],
])('joins %s', (_, columns, names, order) => {
  expect(joinByName(columns, names)).toEqual({ order });
});

test.each([
  ['a column that fits two names', ['a.1'], ['a-1', 'a 1'], ['a.1']],
  ['a name that fits two columns', ['x/a.bam', 'y/a.bam'], ['a'], ['x/a.bam', 'y/a.bam']],
  ['a repeated column', ['a', 'a'], ['a'], ['a']],
  ['a repeated name', ['a'], ['a', 'a'], ['a']],
])('%s is ambiguous', (_, columns, names, ambiguous) => {
  expect(joinByName(columns, names)).toMatchObject({ ambiguous });
});

test('the last column is not paired with the last name just because both are left over', () => {
  expect(joinByName(['a', 'b-1'], ['a', 'b 1'])).toEqual({
    unmatchedColumns: ['b-1'],
    ambiguous: [],
    unusedNames: ['b 1'],
  });
});

test('the pairs depend on the order of neither side', () => {
  const list = fc.array(fc.stringMatching(/^X?[1a][-. ]?[12](\.bam)?$/), { minLength: 1, maxLength: 5 });
  const withShuffle = list.chain((items) =>
    fc.tuple(fc.constant(items), fc.shuffledSubarray(items, { minLength: items.length })),
  );
  const pairs = (columns, names) => {
    const joined = joinByName(columns, names);
    if ('order' in joined) return columns.map((column, at) => `${column}=${names[joined.order[at]]}`).sort();
    return Object.values(joined).map((found) => found.toSorted());
  };
  fc.assert(
    fc.property(withShuffle, withShuffle, ([columns, otherColumns], [names, otherNames]) => {
      expect(pairs(otherColumns, otherNames)).toEqual(pairs(columns, names));
    }),
    { seed: 4, numRuns: 1000 },
  );
});
