// Which binding a member takes over from what the dealers report. docs/security.md has the argument.

import { DISPUTED } from '../store/enrolments.js';
import type { Binding } from '../store/types.js';
import type { Quorums } from './quorums.js';

interface Terms extends Pick<Quorums, 'quorum' | 'holders'> {
  /** No certificate of the parent was made without this node. */
  isIndispensable: boolean;
}

/** `reports` has at most one for each dealer, all of one account. Gives nothing if `own` stays. */
export function dealtBinding(
  reports: readonly Binding[],
  own: Binding | undefined,
  { quorum, holders, isIndispensable }: Terms,
): Binding | undefined {
  if (own && isIndispensable) return undefined;
  const candidates = [...new Set(reports.map(({ commitment }) => commitment))].flatMap((each) => {
    // Behind a disputed binding there may be a certificate for any commitment.
    const possible = reports.filter(({ commitment }) => [each, DISPUTED].includes(commitment));
    // So that too few to make it a candidate can neither end it early nor prolong it.
    const last = possible.sort((a, b) => b.expires - a.expires)[holders - 1];
    const count = reports.filter(({ commitment }) => commitment === each).length;
    return last ? [{ ...last, commitment: each, count }] : [];
  });
  const [first] = candidates;
  if (!first) return undefined;
  const certain = candidates.length === 1 ? first : candidates.find(({ count }) => count >= quorum);
  const commitment = certain?.commitment ?? DISPUTED;
  const ends = (certain ? [certain] : candidates).map(({ expires }) => expires);
  const expires = Math.max(own?.expires ?? 0, ...ends);
  const isSame = own?.commitment === commitment;
  if (isSame && own.expires === expires) return undefined;
  return { account: first.account, commitment, expires, ended: isSame && own.ended };
}
