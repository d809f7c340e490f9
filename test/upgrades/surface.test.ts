import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { collectSurface } from './surface/collect.js';
import { breaks, RELEASED, schemaLines, surfaceFile } from './surface/lines.js';

const releases = readdirSync(RELEASED);
const savedBy = (release: string) => readFileSync(surfaceFile(release), 'utf8').trimEnd().split('\n');

test('every release has a saved surface', () => {
  expect(releases).toEqual(readdirSync(join('test', 'fixtures')));
});

describe("today's surface", () => {
  let today: string[];
  beforeAll(async () => void (today = await collectSurface()), 600_000);

  test.each(releases)('has all that %s offered', (release) => {
    expect(breaks(savedBy(release), today)).toEqual([]);
  });

  test.each([
    'export connect',
    'type Run.cancel',
    'type ModelView.datasets[].top[].fdr: number',
    'command diff #2',
    'flag run --pair-by VALUE',
    'json status .sources[]',
    'exit methods (no Temporal) 3',
    'route GET /health 200 .ok',
    'tool analysis gsa_cancel_analysis .runId',
    'setting REACTOME_FLOW_KEEP is checked',
    'activity submit',
    'workflow batch signal pause',
    'workflow tool on queue reactome-flow-tools',
  ])('would fail without `%s`', (lost) => {
    const without = today.filter((line) => line !== lost);
    expect(breaks(savedBy('1.0.0'), without)).toContain(`gone: ${lost}`);
  });
});

test('an input may gain fields and demand less, but may not demand more', () => {
  const input = (names: string[], required: string[]) =>
    schemaLines('tool', { properties: Object.fromEntries(names.map((name) => [name, {}])), required }, { input: true });
  const saved = input(['a', 'b'], ['a']);
  expect(breaks(saved, input(['a', 'b', 'c'], []))).toEqual([]);
  expect(breaks(saved, input(['a', 'b', 'c'], ['a', 'b', 'c']))).toEqual([
    'new: tool .b required',
    'new: tool .c required',
  ]);
});
