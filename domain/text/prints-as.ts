/** Makes an object that holds user content print as `summary`. Its fields and its JSON stay whole. */
export function printsAs<T extends object>(summary: string, content: T): T {
  const print = { value: (): string => `[${summary}]` };
  return Object.defineProperties(content, { toString: print, [Symbol.for('nodejs.util.inspect.custom')]: print });
}
