import { expect, test } from '@jest/globals';
import { intendedInput } from '../../bench/chaos/inputs.js';
import { makeScenario, runsOf, disruptionKind } from '../../bench/chaos/scenario.js';
import { tablesOf } from './passing-evidence.js';

test('a scenario follows from its seed', () => {
  expect(makeScenario(1, 500)).toEqual(makeScenario(1, 500));
  expect(makeScenario(1, 500).orders).not.toEqual(makeScenario(2, 500).orders);
});

test.each([20, 61, 500])('a scenario of %i runs has that many, every disruption, and every kind of order', (runs) => {
  const plan = makeScenario(3, runs);
  expect(new Set(runsOf(plan).map(({ number }) => number)).size).toBe(runs);
  expect(new Set(plan.strikes.map(({ kind }) => kind))).toEqual(new Set(disruptionKind.options));
  const singles = plan.orders.filter(({ kind }) => kind === 'run');
  expect(new Set(singles.map(({ door, runs: [{ source }] }) => door + source)).size).toBe(4);
  expect(singles.length).toBeLessThan(plan.orders.length);
});

test('no two runs have the same result, not even the rows that share a matrix', () => {
  const runs = runsOf(makeScenario(1, 30)).filter(({ fate }) => fate !== 'bad-design');
  expect(new Set(runs.map((run) => tablesOf(intendedInput(1, run)).pathways)).size).toBe(runs.length);
});
