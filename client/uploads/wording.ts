import type { Context } from '../context.js';

/** The command line acts for no owner. */
export const hasFlags = ({ owner }: Context): boolean => owner === undefined;

/** Text in quotes is the user's own, and is matched only to be passed over. */
const FLAG = /"[^"]*"|(?<![\w-])--([a-z][a-z-]*)/g;

const camelCase = (flag: string): string => flag.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());

/** The readers' messages name flags, such as --id-column. A caller without flags has the field `idColumn`. */
export const worded = (context: Context, message: string): string =>
  hasFlags(context)
    ? message
    : message.replace(FLAG, (found, flag?: string) => (flag === undefined ? found : `\`${camelCase(flag)}\``));
