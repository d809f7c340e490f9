import { expect, test } from '@jest/globals';
import { admit, join, leave, placeInLine } from '../../domain/temporal/admission.js';

/** Tickets by name: `b1` is a batch's, and `c1` a chat's. */
function lineOf(limit: number, names: string[], more = {}) {
  const line = { limit, holders: [], waiting: [] };
  const add = (name: string) =>
    join(line, { workflowId: name, kind: 'analysis', batch: name.startsWith('b'), ...more });
  names.forEach(add);
  return {
    line,
    add,
    admitted: () => admit(line).map(({ workflowId }) => workflowId),
    end: (name: string) => leave(line, ({ workflowId }) => workflowId === name),
  };
}

test.each([
  [1, 1],
  [2, 1],
  [4, 3],
])('of %i places, batches take %i', (limit, taken) => {
  expect(lineOf(limit, ['b1', 'b2', 'b3', 'b4', 'b5']).admitted()).toHaveLength(taken);
});

test('chats go ahead of batch rows and in their own order, and asking twice changes nothing', () => {
  const { line, add, admitted, end } = lineOf(1, ['b1', 'b2']);
  expect(admitted()).toEqual(['b1']);
  ['c1', 'c2', 'c1', 'b1'].forEach(add);
  expect(['c1', 'c2', 'b2', 'b1'].map((name) => placeInLine(line, name))).toEqual([1, 2, 3, null]);
  end('b1');
  expect(admitted()).toEqual(['c1']);
});

test('loads of one subject take turns', () => {
  const { admitted, end } = lineOf(4, ['b1', 'b2'], { kind: 'load', subject: 'GSE1' });
  expect(admitted()).toEqual(['b1']);
  end('b1');
  expect(admitted()).toEqual(['b2']);
});
