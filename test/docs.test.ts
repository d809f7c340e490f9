import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { SETTING_NAMES } from '../config/settings.js';
import { REASONS } from '../domain/runs/outcomes.js';

const read = (path: string) => readFileSync(path, 'utf8');
const pages = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

test('the configuration page has every setting, and no other', () => {
  expect(new Set(read('docs/configuration.md').match(/(REACTOME|TEMPORAL)_[A-Z_]+/g))).toEqual(new Set(SETTING_NAMES));
});

test.each(Object.entries(REASONS))('the page of reasons agrees on %s', (reason, { outcome, retryable, advice }) => {
  expect(read('docs/reasons.md').replace(/ +/g, ' ')).toContain(
    `| \`${reason}\` | \`${outcome}\` | ${retryable ? 'yes' : 'no'} | ${advice} |`,
  );
});

test('every link between pages leads to a file', () => {
  const links = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => join(dirname(page), target)),
  );
  expect(links).toContain('docs/analyses.md');
  expect(links.filter((path) => !existsSync(path))).toEqual([]);
});
