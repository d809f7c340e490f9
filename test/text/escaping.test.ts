import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import Papa from 'papaparse';
import { spreadsheetCell, terminalText } from '../../domain/text/escaping.js';

const awkward = fc.string({ unit: fc.constantFrom(...'a1 =+-@"\'\t\r\n\x1b\x9b\u202e\u2028') });

describe('terminalText', () => {
  test.each([
    ['a colour', '\x1b[31mred', '\\u001b[31mred'],
    ['an eight-bit sequence', '\x9b2J', '\\u009b2J'],
    ['a window title', '\x1b]0;x\x07', '\\u001b]0;x\\u0007'],
    ['overwriting', 'Up\rDown\b\x7f', 'Up\\u000dDown\\u0008\\u007f'],
    ['reordering', '\u202eab\u2066\u200f', '\\u202eab\\u2066\\u200f'],
    ['a line separator', 'a\u2028b', 'a\\u2028b'],
  ])('spells out %s', (_, text, shown) => expect(terminalText(text)).toBe(shown));

  test('keeps newlines, tabs and every script', () => {
    expect(terminalText('NF-κB\t肝臓 كبد 👩‍🔬\r\nnext\n')).toBe('NF-κB\t肝臓 كبد 👩‍🔬\nnext\n');
  });

  test('does not change what JSON means', () => {
    fc.assert(fc.property(awkward, (text) => JSON.parse(terminalText(JSON.stringify(text))) === text));
  });
});

describe('spreadsheetCell', () => {
  test.each(['=1+1', '+A1', '-A1', '-1+1', '@SUM(A1)', '  =1', '＝1', '"quoted', '-'])('marks %s as text', (text) => {
    expect(spreadsheetCell(text)).toBe(`'${text}`);
  });

  test.each(['-0.36', '1e-05', '-1.5E-10', '+3', '-.5', '-Inf', 'NA', '', "5' cap", 'a=b'])('leaves %s', (text) => {
    expect(spreadsheetCell(text)).toBe(text);
  });

  test('sees a formula behind a tab or a return', () => {
    expect(['\t=1', '\r=1'].map(spreadsheetCell)).toEqual(["' =1", "' =1"]);
  });

  test('keeps every cell of a TSV in its place', () => {
    const cellsOf = (cell: string) => Papa.parse(`${cell}\tb\nc\td`, { delimiter: '\t' }).data;
    expect(cellsOf('"a')).toHaveLength(1);
    fc.assert(
      fc.property(awkward.map(spreadsheetCell), (cell) => {
        expect(cellsOf(cell)).toEqual([
          [cell, 'b'],
          ['c', 'd'],
        ]);
      }),
    );
  });
});
