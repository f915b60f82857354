import type { Deposit } from '../../chains/driver.js';
import { hasSigned, SIDES } from '../../protocol/state.js';
import type { LegDraft } from './draft.js';

/** Follows the deposits until one is pre-signed for. Before that, a wallet may replace its payment. */
export function pinDeposits(draft: LegDraft): void {
  const { leg, terms } = draft;
  if (hasSigned(leg)) return;
  leg.deposits.theirs = leg.heard?.deposit;
  if (draft.pinned('own')) return;
  // A claim takes the whole deposit, so one of another amount is left for the refund.
  const fits = (deposit: Deposit): boolean =>
    deposit.amount === terms.coins.own.amount && !deposit.spend && draft.isFinal('own', deposit);
  const found = draft.deposits('own')?.find(fits);
  if (found) leg.deposits.own = found.id;
}

export function provideForClaim(draft: LegDraft): void {
  const seconds = draft.until(draft.until('chooserPays') > 0 ? 'chooserPays' : 'reveal');
  draft.hasClaimFee = draft.askToPay('theirs', 'claim', seconds, 'gas');
}

/** Has the user pay our escrow, while there is time. */
export function planFunding(draft: LegDraft, step: 'chooserPays' | 'counterpartyPays'): void {
  const { leg, terms } = draft;
  const isMined = ({ amount, depth }: Deposit): boolean =>
    amount === terms.coins.own.amount && depth > 0;
  const deposits = draft.deposits('own');
  if (!deposits || deposits.some(isMined)) return;
  const seconds = draft.until(step);
  // A deposit that was final and is gone is never asked for again: the back end may have lost it.
  const hasFunded =
    leg.deposits.own !== undefined ||
    (seconds > 0 ? draft.askToPay('own', 'lock', seconds) : leg.asked.includes('lock'));
  if (hasFunded) draft.planTransaction('own', { kind: 'lock' }, draft.until('funded'));
}

/** The other side can keep an advance, so it gets one only when its own coins are locked for good. */
export function planAdvance(draft: LegDraft): void {
  const deposit = draft.deposits('own')?.[0];
  if (!draft.terms.advances.own || !deposit?.depth || deposit.spend || deposit.frozen) return;
  if (deposit.advanceDepth || !draft.secured('theirs')) return;
  const seconds = draft.until('funded');
  if (draft.askToPay('own', 'advance', seconds))
    draft.planTransaction('own', { kind: 'advance' }, seconds);
}

/** Whether the user has paid our escrow, or has been asked to. */
export function mayHavePaid(draft: LegDraft): boolean {
  return draft.leg.asked.includes('lock') || (draft.deposits('own')?.length ?? 0) > 0;
}

export function isFunded(draft: LegDraft): boolean {
  return draft.hasClaimFee && SIDES.every((side) => draft.secured(side) && draft.isAdvanced(side));
}
