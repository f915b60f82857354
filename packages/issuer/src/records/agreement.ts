// Whose word is enough for a record that this node did not make.

export type Report<T> = readonly [member: number, value: T];

/** Groups what members have said by `keyOf`. Of each member, a group has only its last word. */
export function byAgreement<T>(reports: readonly Report<T>[], keyOf: (value: T) => string): T[][] {
  const groups = new Map<string, Map<number, T>>();
  for (const [member, value] of reports)
    groups.set(keyOf(value), (groups.get(keyOf(value)) ?? new Map<number, T>()).set(member, value));
  return [...groups.values()].map((group) => [...group.values()]);
}

/** The groups that `needed` members vouch for. Any t include an honest one. */
export function agreedBy<T>(
  reports: readonly Report<T>[],
  keyOf: (value: T) => string,
  needed: number,
): [T, ...T[]][] {
  return byAgreement(reports, keyOf).filter(
    (group): group is [T, ...T[]] => group.length >= Math.max(1, needed),
  );
}
