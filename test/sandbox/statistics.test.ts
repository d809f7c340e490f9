import { describe, expect, test } from '@jest/globals';
import { adjust, linearModel, twoSidedP } from '../../sandbox/gsa/statistics.js';

describe('statistics', () => {
  test('agree with values worked out from the definitions', () => {
    expect(twoSidedP(1.96)).toBeCloseTo(0.05, 3);
    expect(adjust([0.01, 0.04, 0.045, 0.5])).toEqual([0.04, 0.06, 0.06, 0.5]);
    const contrast = [-0.5, -0.5, -0.5, 0.5, 0.5, 0.5];
    const fit = linearModel(contrast, [])!([1, 2, 3, 4, 5, 6]);
    expect(fit.logFC).toBeCloseTo(3);
    expect(fit.t).toBeCloseTo(3.674, 2);
    expect(twoSidedP(fit.z)).toBeCloseTo(0.0213, 2);
    expect(linearModel(contrast, [[...'aaabbb']])).toBeUndefined();
  });
});
