import { z } from 'zod';
import { stored } from '../stored.js';

/** A sentence whose options are kept as data, since each front end has its own spelling for them. */
export const messageSchema = z.array(z.union([z.string(), stored({ option: z.string() })]));
export type Message = z.infer<typeof messageSchema>;

/** Turns a request's field, such as `idColumn`, into what the user would type. */
export type SpellOption = (option: string) => string;

export const asField: SpellOption = (name) => `\`${name}\``;

export const option = (name: string): Message => [{ option: name }];

/** A template tag: message`Name it with ${option('idColumn')}.` */
export const message = (texts: TemplateStringsArray, ...values: (string | number | Message)[]): Message =>
  texts.flatMap((text, index) => {
    const value = values[index] ?? '';
    return [text, ...(Array.isArray(value) ? value : [String(value)])];
  });

/** Joins the sentences that are there. */
export const sentences = (...parts: (string | Message | undefined | false)[]): Message =>
  parts.flatMap((part) => (part ? [' ', part].flat() : [])).slice(1);

export const spell = (text: string | Message, spellOption: SpellOption): string =>
  typeof text === 'string'
    ? text
    : text.map((part) => (typeof part === 'string' ? part : spellOption(part.option))).join('');
