import { terminalText } from '../../../domain/text/escaping.js';

/** Markup that is safe to send. Make it with `html`; the constructor is for our own constants and serialised plots. */
export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | undefined | Content[];

function serialise(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(serialise).join('');
  if (content === false || content === undefined) return '';
  return terminalText(String(content)).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** A template that escapes all that is put into it, unless it is already `Html`. */
export const html = (parts: TemplateStringsArray, ...values: Content[]): Html =>
  new Html(parts.map((part, index) => part.replace(/\n\s*/g, '\n') + serialise(values[index])).join(''));

export const note = (text: Content): Html => html`<p class="note">${text}</p>`;
