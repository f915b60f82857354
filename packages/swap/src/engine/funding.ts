import type { Scene } from './scene.js';

type Step = 'chooserPays' | 'counterpartyPays';

/** Follows the deposits until one is pre-signed for. Before that, a wallet may replace its payment. */
export function pinDeposits(scene: Scene): void {
  const { leg, terms, deposits } = scene;
  if (leg.rounds.some(({ preSignatures }) => preSignatures.own)) return;
  leg.deposits.theirs = leg.heard?.deposit;
  if (!deposits.own || scene.pinned('own')) return;
  // A claim takes the whole deposit, so one of another amount is left for the refund.
  leg.deposits.own = deposits.own.find(
    (deposit) =>
      deposit.amount === terms.coins.own.amount && !deposit.spend && scene.isFinal('own', deposit),
  )?.id;
}

export async function provideForClaim(scene: Scene, step: Step): Promise<void> {
  const seconds = scene.until(step) > 0 ? scene.until(step) : scene.until('reveal');
  scene.canClaim = await scene.provide('theirs', 'claim', 'gas', seconds);
}

/** Has the user pay our escrow, while there is time. */
export async function fund(scene: Scene, step: Step): Promise<void> {
  const { leg, terms, deposits } = scene;
  if (!deposits.own || leg.deposits.own !== undefined) return;
  const seconds = scene.until(step);
  const isPaid =
    seconds > 0 ? await scene.provide('own', 'lock', 'lock', seconds) : leg.asked.includes('lock');
  if (isPaid && deposits.own.every(({ depth }) => depth === 0)) {
    await scene.pursue(
      'own',
      { kind: 'lock', accountKey: terms.keys.account.secretKey },
      scene.until('funded'),
    );
  }
}
