import type { Factor } from '../../datasets/samples.js';
import { tally } from '../../text/format.js';
import type { Comparison } from './comparison.js';

/** The groups that are tied to `start` through shared levels, however long the chain. */
function linkedGroups(start: string[], groups: string[], levels: string[]): Set<string> {
  const linked = new Set(start);
  const seen = new Set<string>();
  for (const group of linked) {
    for (const level of levels.filter((_, at) => groups[at] === group)) {
      if (seen.has(level)) continue;
      seen.add(level);
      for (const other of groups.filter((_, at) => levels[at] === level)) linked.add(other);
    }
  }
  return linked;
}

/**
 * The service fits one model to all samples. It fails if groups outside the comparison have a batch or donors of their
 * own, or no value at all. Their group terms already account for one such level, so it can take the name of a level of
 * the reference group: the fit stays the same, and becomes unique.
 */
export function fittable(
  { name, values }: Factor,
  { values: groups }: Factor,
  { reference, test }: Comparison,
): Factor {
  // A level of one sample is a mistake to report, which more samples of that name would hide.
  const sizes = tally(values.filter(Boolean));
  const anchor = values.find((level, at) => groups[at] === reference && (sizes.get(level) ?? 0) > 1);
  if (anchor === undefined) return { name, values };
  const stating = new Set([reference, test, ...groups.filter((_, at) => values[at])]);
  let levels = values.map((level, at) => (stating.has(groups[at] ?? '') ? level : anchor));
  const linked = linkedGroups([reference, test], groups, levels);
  for (const [at, group] of groups.entries()) {
    const own = levels[at];
    if (linked.has(group) || !own) continue;
    for (const other of linkedGroups([group], groups, levels)) linked.add(other);
    levels = levels.map((level) => (level === own ? anchor : level));
  }
  return { name, values: levels };
}
