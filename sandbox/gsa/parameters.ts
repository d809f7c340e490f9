import { z } from 'zod';

/** Parameters as the service takes and gives them. Every value is a string. */
export const ParameterList = z.array(z.object({ name: z.string(), value: z.string() }));
type ParameterList = z.output<typeof ParameterList>;

export const toRecord = (list: ParameterList): Record<string, string> =>
  Object.fromEntries(list.map(({ name, value }) => [name, value]));

export const toList = (record: Record<string, string>): ParameterList =>
  Object.entries(record).map(([name, value]) => ({ name, value }));

/** To the service, only "true", in any letter case, is true. */
export const isOn = (value = 'true'): boolean => value.toLowerCase() === 'true';
