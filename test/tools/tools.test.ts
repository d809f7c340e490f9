import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { liveToolDefinitions, liveTools, parseToolCall } from '../../domain/tools/live-tools.js';
import { cutToFit, jsonBytes } from '../../domain/tools/result.js';

const refusal = (name: string, args: unknown) => parseToolCall(name, args).invalid;

describe('the live tools', () => {
  test('are exactly five, each with a closed JSON Schema and a short description', () => {
    expect(liveToolDefinitions.map(({ name }) => name)).toEqual([
      'reactome_search',
      'reactome_get_pathway',
      'reactome_analyze_identifiers',
      'reactome_database_info',
      'reactome_species',
    ]);
    for (const { description, inputSchema } of liveToolDefinitions) {
      expect(inputSchema).toMatchObject({ type: 'object', additionalProperties: false });
      expect(description.length).toBeLessThan(300);
    }
    expect(liveToolDefinitions[0].inputSchema.required).toEqual(['query']);
  });

  test('tell the model never to answer a gene list from retrieved text', () => {
    expect(liveTools.reactome_analyze_identifiers.description).toContain(
      'never answer a gene list from retrieved text',
    );
  });
});

describe('parseToolCall', () => {
  test.each(['reactome_cypher_query', 'constructor', '__proto__', ''])('refuses the name "%s"', (name) => {
    expect(refusal(name, {})).toMatch(/no such tool.*reactome_search/);
  });

  test('always gives arguments, which the server insists on', () => {
    expect(parseToolCall('reactome_species', undefined)).toEqual({ call: { name: 'reactome_species', arguments: {} } });
  });

  test.each(['R-HSA-109582', 'R-HSA-109582.4', 'R-ALL-29358', '109582'])('accepts the id %s', (id) => {
    const { call } = parseToolCall('reactome_get_pathway', { id });
    expect(call).toEqual({ name: 'reactome_get_pathway', arguments: { id } });
  });

  test.each(['..', '.', '', '%2e%2e', 'R-HSA-1/x', 'R-HSA-1?x', 'Hemostasis'])('refuses the id "%s"', (id) => {
    expect(refusal('reactome_get_pathway', { id })).toContain('id: must be a stable id');
  });

  test('accepts identifiers as databases and geneticists spell them', () => {
    const identifiers = ['TP53', 'P04637-2', 'CHEBI:15422', 'ENSG00000141510.18', 'l(2)gl', 'NF-κB'];
    expect(parseToolCall('reactome_analyze_identifiers', { identifiers })).toHaveProperty('call');
  });

  test.each(['A\nB', 'A\t2.5', 'A B', 'A,B', '#header', ' '])('refuses the identifier %j', (identifier) => {
    expect(refusal('reactome_analyze_identifiers', { identifiers: ['TP53', identifier] })).toContain('identifiers[1]');
  });

  test.each([
    ['reactome_search', { query: '  ' }, 'query: must not be blank'],
    ['reactome_search', { query: 'a\n**Found:** 0' }, 'query: must be one line'],
    ['reactome_search', { query: 'a', rows: -1 }, 'rows:'],
    ['reactome_search', 'kinase', 'expected object'],
    ['reactome_species', { mainOnly: true }, /takes main_only.*mainOnly/s],
    ['reactome_analyze_identifiers', { identifiers: [] }, 'identifiers:'],
  ])('says what is wrong with %s %j', (name, args, expected) => {
    expect(refusal(name, args)).toMatch(expected);
  });

  test('caps arguments in bytes, not characters', () => {
    const list = (item: string) => ({ identifiers: Array(1000).fill(item) });
    expect(parseToolCall('reactome_analyze_identifiers', list('abcdefgh'))).toHaveProperty('call');
    expect(refusal('reactome_analyze_identifiers', list('αβγδεζηθ'))).toContain('too large');
  });

  test('keeps a refusal short whatever it refuses', () => {
    const args = { identifiers: Array(3000).fill(''), ['k'.repeat(50_000)]: 1 };
    expect(refusal('reactome_analyze_identifiers', args).length).toBeLessThan(2000);
    expect(refusal('reactome_species', args).length).toBeLessThan(2000);
  });
});

test('cutToFit keeps a start of any text within its budget', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary', maxLength: 60 }), fc.integer({ min: 2, max: 80 }), (text, bytes) => {
      const kept = cutToFit(text, bytes);
      expect(jsonBytes(kept)).toBeLessThanOrEqual(bytes);
      expect(text.startsWith(kept)).toBe(true);
      expect(kept === text).toBe(jsonBytes(text) <= bytes);
    }),
  );
});
