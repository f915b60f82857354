import type { Roster } from '../../types/ceremony.js';

/** The most that one account can get when each issuer counts to `limit` alone, and `corrupt` do not. */
export function quotaBound({ threshold, issuers }: Roster, limit: number, corrupt: number): number {
  return Math.floor((limit * (issuers.length - corrupt)) / (threshold - corrupt));
}

export function thresholdWarnings(roster: Roster): string[] {
  const [t, n] = [roster.threshold, roster.issuers.length];
  if (2 * t > n) return [];
  return [
    `With ${t} of ${n}, two sets of signers need share no member, so quotas hold only while the issuers are linked. ` +
      `Cut off from each other, they can give an account ${quotaBound(roster, 1, 0)} for a quota of 1. ` +
      `A threshold of ${Math.floor(n / 2) + 1} avoids that.`,
  ];
}
