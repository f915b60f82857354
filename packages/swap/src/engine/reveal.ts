// The chooser's first claim, which gives y away.
//
// Claims are stored before they are sent, so a stored claim may or may not have left. Until a chain
// shows y, each send may be the one that reveals it, and must pass the same checks as the first.

import { QuorateError } from '@quorate/sdk/internal/runtime';

import type { Revealed, SwapState } from '../state.js';
import { claimIntent } from './claim.js';
import { isFunded, provideForClaim } from './funding.js';
import type { Scene } from './scene.js';

/** By what factor fees may have risen since an amount was just worth an escrow. */
const FEE_RISE = 2n;

export const TOO_LATE = 'Too little time was left to claim safely.';

export function isPublished({ role, published }: SwapState): boolean {
  return role === 'counterparty' || published === true;
}

/**
 * Whether claims go out with no further check. Some back ends show no pending transactions, so a
 * claim that one has taken counts too, until a counterparty can refund.
 */
export function isSecretOut(swap: SwapState, scenes: readonly Scene[], wasSent: boolean): boolean {
  return (
    isPublished(swap) || (wasSent && claiming(scenes).every((scene) => scene.left('theirs') > 0))
  );
}

/** It goes by the clock too, so it also stops a process that has slept since it read the chains. */
export function isInTime(scenes: readonly Scene[]): boolean {
  return claiming(scenes).every((scene) => scene.until('reveal') > 0);
}

/** Sends stored claims that no chain shows if that is still safe, and otherwise holds them. */
export async function resumeClaims(swap: SwapState, all: readonly Scene[]): Promise<void> {
  const scenes = claiming(all);
  const revealed = scenes[0]?.leg.revealed;
  if (!isInTime(scenes)) for (const scene of scenes) scene.drop(TOO_LATE);
  if (!revealed || scenes.some(({ leg }) => leg.dropped !== undefined)) return;
  for (const scene of scenes) await provideForClaim(scene, 'chooserPays');
  if (scenes.every(isFunded)) await reveal(swap, scenes, revealed);
}

/** One claim lets every counterparty take our coins, so nothing changes unless each leg has one. */
export async function reveal(
  swap: SwapState,
  scenes: readonly Scene[],
  revealed: Revealed,
): Promise<void> {
  await expectAffordable(scenes);
  const claims = [];
  for (const scene of scenes) {
    const deposit = scene.secured('theirs');
    const intent = deposit && (await claimIntent(swap, scene, deposit, revealed));
    const transaction =
      intent &&
      (await scene.prepare('theirs', intent, scene.left('theirs'), true).catch((cause: unknown) => {
        throw unprepared(scene, cause);
      }));
    if (!transaction) throw unprepared(scene);
    claims.push({ scene, intent, transaction });
  }
  for (const { scene, intent, transaction } of claims) {
    scene.leg.revealed = revealed;
    scene.keepPending('theirs', intent, transaction);
  }
  swap.witness = undefined;
}

function claiming(scenes: readonly Scene[]): Scene[] {
  return scenes.filter(({ leg }) => leg.revealed);
}

function unprepared({ terms }: Scene, cause?: unknown): QuorateError {
  const message = `A claim on ${terms.chains.theirs.id} could not be prepared. None is sent until all can be.`;
  const reason = cause instanceof Error ? ` ${cause.message}` : '';
  return new QuorateError('chain-failed', message + reason, { cause });
}

/** A claim that cannot pay its way would give y away and get nothing for it. */
async function expectAffordable(scenes: readonly Scene[]): Promise<void> {
  for (const chain of new Set(scenes.map(({ terms }) => terms.chains.theirs))) {
    const least = (await chain.minimum()) / FEE_RISE;
    if (
      scenes.every(
        ({ terms }) => terms.chains.theirs !== chain || terms.coins.theirs.amount >= least,
      )
    )
      continue;
    throw new QuorateError(
      'unsafe-terms',
      `Fees on ${chain.id} would eat the claim. The swap waits for them to fall, or else is refunded.`,
    );
  }
}
