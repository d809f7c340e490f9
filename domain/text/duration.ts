import { z } from 'zod';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const form = /^(\d{1,7}(?:\.\d+)?)(ms|s|m|h|d)$/;
const TEN_YEARS_MS = 3650 * 86_400_000;

export function toMs(text: string): number {
  const [, amount, unit = ''] = form.exec(text) ?? [];
  return Math.round(Number(amount) * (UNIT_MS[unit] ?? NaN));
}

/** A length of time with its unit. A bare number is refused, since 30 could be seconds or days. */
export const duration = z
  .string()
  .refine(
    (text) => toMs(text) > 0 && toMs(text) <= TEN_YEARS_MS,
    'must be a length of time such as 90s, 45m, 6h or 30d',
  );
