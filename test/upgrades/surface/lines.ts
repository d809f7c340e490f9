// What users can rely on is written as flat lines, so that a loss reads as the name of what was lost.
import { join } from 'node:path';

export const RELEASED = join('test', 'upgrades', 'released');

export const surfaceFile = (release: string) => join(RELEASED, release, 'surface.txt');

const isDemand = (line: string) => line.endsWith(' required');
const holderOf = (demand: string) => demand.replace(/ ?[.#][^.# ]+ required$/, '');

/** What would stop a program written against `saved`: a thing that is gone, or a new demand on an old input. */
export function breaks(saved: string[], today: string[]) {
  const [before, now] = [new Set(saved), new Set(today)];
  return [
    ...saved.filter((line) => !isDemand(line) && !now.has(line)).map((line) => `gone: ${line}`),
    ...today
      .filter((line) => isDemand(line) && !before.has(line) && before.has(holderOf(line)))
      .map((line) => `new: ${line}`),
  ];
}

const at = (subject: string, path: string) => `${subject} ${path}`.trimEnd();

/** The fields of a JSON value, with the types of their values. */
export function valueLines(subject: string, value, path = ''): string[] {
  if (value === null) return [at(subject, path)];
  if (typeof value !== 'object') return [at(subject, path), `${at(subject, path)}: ${typeof value}`];
  const inner = Object.entries(value).flatMap(([key, one]) =>
    valueLines(subject, one, Array.isArray(value) ? `${path}[]` : `${path}.${key}`),
  );
  return [at(subject, path), ...inner];
}

/** The fields, types and choices of a JSON Schema. For an input, also which fields a caller must give. */
export function schemaLines(subject: string, root, { input = false, document = root } = {}): string[] {
  function* walk(schema, path: string, demands: boolean, refs: string[]) {
    if (typeof schema !== 'object') return;
    const here = at(subject, path);
    yield here;
    if (schema.$ref && !refs.includes(schema.$ref)) {
      const keys = schema.$ref.split('/').slice(1);
      const target = keys.reduce((parent, key) => parent[key], document);
      yield* walk(target, path, demands, [...refs, schema.$ref]);
    }
    for (const type of [schema.type ?? []].flat()) {
      if (!['object', 'array', 'null'].includes(type)) yield `${here}: ${type}`;
    }
    for (const choice of schema.enum ?? ('const' in schema ? [schema.const] : [])) {
      yield `${here} = ${JSON.stringify(choice)}`;
    }
    for (const [name, field] of Object.entries(schema.properties ?? {})) {
      yield* walk(field, `${path}.${name}`, demands, refs);
      if (demands && schema.required?.includes(name)) yield `${at(subject, `${path}.${name}`)} required`;
    }
    yield* walk(schema.items, `${path}[]`, demands, refs);
    if (schema.additionalProperties?.type) yield* walk(schema.additionalProperties, `${path}{}`, demands, refs);
    for (const part of schema.allOf ?? []) yield* walk(part, path, demands, refs);
    // A new alternative may demand what it likes, since no old caller chose it.
    for (const branch of schema.anyOf ?? schema.oneOf ?? []) yield* walk(branch, path, false, refs);
  }
  return [...walk(root, '', input, [])];
}
