// Whose word is enough for a record that this node did not make.

import type { Report } from '../mesh/peer-rpc.js';

export type { Report };

/**
 * Groups what members have said by `keyOf`, and gives the groups that `needed` of them vouch for. Any
 * t include an honest one. Of each member, a group has only its last word.
 */
export function agreedBy<T>(
  reports: readonly Report<T>[],
  keyOf: (value: T) => string,
  needed = 1,
): [T, ...T[]][] {
  const groups = new Map<string, Map<number, T>>();
  for (const [member, value] of reports)
    groups.set(keyOf(value), (groups.get(keyOf(value)) ?? new Map<number, T>()).set(member, value));
  const values = [...groups.values()].map((group) => [...group.values()] as [T, ...T[]]);
  return values.filter(({ length }) => length >= needed);
}
