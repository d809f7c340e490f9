import { readFileSync } from 'node:fs';
import ts from 'typescript';

const isBuiltIn = ({ declarations = [] }: ts.Symbol) =>
  declarations.length > 0 &&
  declarations.every((one) => /node_modules\/(typescript|@types)\//.test(one.getSourceFile().fileName));

const isPublic = (member: ts.Symbol) =>
  !/^(#|__)/.test(member.name) &&
  !isBuiltIn(member) &&
  !member.getJsDocTags().some(({ name }) => name === 'internal') &&
  !member.declarations?.some(
    (one) => ts.getCombinedModifierFlags(one) & ts.ModifierFlags.NonPublicAccessibilityModifier,
  );

const WRAPPERS = { Promise: '', Array: '[]', ReadonlyArray: '[]', AsyncIterable: '[]', AsyncGenerator: '[]' };

/** The package's built declarations, member by member. `wait(1)` is a first parameter and `wait()` what comes back. */
export function typeLines(): string[] {
  const entry = JSON.parse(readFileSync('package.json', 'utf8')).exports['.'].types;
  const program = ts.createProgram([entry], {
    module: ts.ModuleKind.NodeNext,
    lib: ['lib.es2023.d.ts'],
    types: [],
    strict: true,
  });
  const checker = program.getTypeChecker();
  const exported = checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)!)!)
    .map((one) => ({ name: one.name, symbol: one.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(one) : one }))
    .map(({ name, symbol }) => ({
      name,
      type:
        symbol.flags & ts.SymbolFlags.Type ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeOfSymbol(symbol),
    }));
  const handles = new Map(exported.filter(({ type }) => type.isClass()).map(({ name, type }) => [type, name]));

  function* walk(type, path: string, above: ts.Type[]) {
    yield path;
    if (above.includes(type)) return;
    const inside = [...above, type];
    if (above.length > 0 && handles.has(type)) yield `${path}: ${handles.get(type)}`;
    else if (type.isUnion()) for (const one of type.types) yield* walk(one, path, inside);
    else if (type.isLiteral()) {
      yield `${path} = ${JSON.stringify(type.value)}`;
      // What comes back may be narrowed to a list of values. A parameter may not.
      if (!/\(\d+\)/.test(path)) yield `${path}: ${typeof type.value}`;
    } else if (type.flags & ts.TypeFlags.BooleanLike) yield `${path}: boolean`;
    else if (type.flags & (ts.TypeFlags.String | ts.TypeFlags.Number)) yield `${path}: ${checker.typeToString(type)}`;
    else if (Object.hasOwn(WRAPPERS, type.symbol?.name))
      yield* walk(checker.getTypeArguments(type)[0], path + WRAPPERS[type.symbol.name], inside);
    else if (type.flags & ts.TypeFlags.StructuredType) {
      for (const call of type.getCallSignatures()) {
        for (const [index, parameter] of call.parameters.entries())
          yield* walk(checker.getTypeOfSymbol(parameter), `${path}(${index + 1})`, inside);
        yield* walk(call.getReturnType(), `${path}()`, inside);
      }
      for (const member of type.getProperties().filter(isPublic))
        yield* walk(checker.getTypeOfSymbol(member), `${path}.${member.name}`, inside);
    }
  }
  return exported.flatMap(({ name, type }) => [...walk(type, `type ${name}`, [])]);
}
