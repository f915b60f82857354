// Claims and refunds. They are the same for both roles and for a restored copy, need no peer, and
// follow from the chains alone.

import * as adaptor from '@quorate/sdk/adaptor';
import { fromHex, QuorateError, toHex } from '@quorate/sdk/internal/runtime';

import type { Deposit } from '../chain.js';
import type { Outcome, Revealed, Round, Side, SwapState } from '../state.js';
import { claimIntent } from './claim.js';
import { lockOf } from './locks.js';
import { SIDES, type Scene } from './scene.js';

/** Learns y from any claim, even an unconfirmed one, and passes it to every leg that can use it. */
export async function learnWitness(swap: SwapState, scenes: readonly Scene[]): Promise<void> {
  const canUse = ({ leg }: Scene, { round }: Revealed): boolean =>
    leg.rounds.some(({ number, preSignatures }) => number === round && preSignatures.theirs);
  const stored = scenes.find(({ leg }) => leg.revealed)?.leg.revealed;
  let shown = swap.published && stored;
  for (const scene of scenes)
    await scene.attempt(async () => void (shown ??= await extract(scene)));
  if (shown) swap.published = true;
  const known = shown ?? stored;
  for (const scene of scenes) if (known && canUse(scene, known)) scene.leg.revealed ??= known;
}

async function extract(scene: Scene): Promise<Revealed | undefined> {
  for (const side of SIDES) {
    const signature = scene.pinned(side)?.spend?.signature;
    for (const round of signature ? scene.leg.rounds : []) {
      const witness = await extractFrom(scene, round, side, signature as Uint8Array);
      if (witness) return { round: round.number, witness: toHex(witness) };
    }
  }
  return undefined;
}

async function extractFrom(
  scene: Scene,
  round: Round,
  side: Side,
  signature: Uint8Array,
): Promise<Uint8Array | undefined> {
  const preSignature = round.preSignatures[side];
  if (preSignature === undefined) return undefined;
  try {
    // Extraction needs only Y, which our own lock has as well.
    return await adaptor.extract({
      lock: await lockOf(scene, round, 'own'),
      preSignature: fromHex(preSignature),
      signature,
    });
  } catch (error) {
    if (error instanceof QuorateError && error.code === 'invalid-signature') return undefined;
    throw error;
  }
}

export async function settle(swap: SwapState, scene: Scene, isSecretOut: boolean): Promise<void> {
  const { leg } = scene;
  if (leg.reopened) return returnLatePayments(swap, scene);
  if (!leg.locks) {
    if (swap.restored) scene.drop('This copy was made before the terms were fixed.');
    if (leg.dropped !== undefined) leg.outcome = 'cancelled';
    return;
  }
  if (scene.isOpen && !leg.revealed) scene.drop('The time ran out.');
  if (isSecretOut) await scene.attempt(() => claim(swap, scene));
  for (const deposit of scene.deposits.own ?? [])
    await scene.attempt(() => refund(swap, scene, deposit));

  const outcome = outcomeOf(swap, scene);
  const isOver = outcome !== undefined || isAbandoned(scene);
  // What we have claimed does not wait for the refund of a stray payment.
  const sides = SIDES.filter((each) => isOver || (each === 'theirs' && scene.isPaid));
  if ((await sweepAll(swap, scene, sides)) === SIDES.length) leg.outcome = outcome;
}

/** The outcome stands, since a back end may no longer show how an old swap went. */
async function returnLatePayments(swap: SwapState, scene: Scene): Promise<void> {
  const { leg } = scene;
  const isTheirs = ({ id }: Deposit): boolean =>
    leg.outcome === 'swapped' && id === leg.deposits.own;
  const late = scene.deposits.own?.filter((deposit) => !isTheirs(deposit));
  for (const deposit of late ?? []) await scene.attempt(() => refund(swap, scene, deposit));
  const isBack = late?.every((deposit) => isSpent(scene, 'own', deposit)) === true;
  // Until then a refund needs what our account holds for fees.
  const swept = await sweepAll(swap, scene, isBack ? SIDES : ['theirs']);
  if (swept < SIDES.length || !scene.isFresh) return;
  leg.reopened = undefined;
  if (leg.outcome === 'cancelled' && late?.length) leg.outcome = 'refunded';
}

async function claim(swap: SwapState, scene: Scene): Promise<void> {
  const { leg, terms } = scene;
  const round = leg.rounds.find(({ number }) => number === leg.revealed?.round);
  if (!leg.revealed || !round?.preSignatures.theirs) return;
  const isUnread = scene.deposits.theirs === undefined;
  const deposit = isUnread ? rememberedDeposit(scene, round) : scene.pinned('theirs');
  if (!deposit || isConfirmed(deposit)) return;
  // With our own coins back for good, theirs are not ours to take.
  if (isSpent(scene, 'own', scene.pinned('own'), 'refund')) return;
  const transaction = scene.storedClaim;
  if (isUnread && transaction) {
    scene.broadcasts.push({
      chain: terms.chains.theirs,
      transaction,
      kind: 'claim',
      isSeen: false,
    });
    return;
  }
  const intent = await claimIntent(swap, scene, deposit, leg.revealed);
  if (!intent) return;
  await scene.attempt(
    async () => void (await scene.provide('theirs', 'claim', 'claim', scene.left('theirs'))),
  );
  await scene.pursue('theirs', intent, scene.left('theirs'));
}

/** Their deposit as it was when we took their pre-signature. */
function rememberedDeposit({ leg, terms }: Scene, round: Round): Deposit | undefined {
  const id = leg.deposits.theirs;
  if (id === undefined) return undefined;
  const amount = BigInt(round.amount ?? terms.coins.theirs.amount);
  return { id, amount, depth: terms.chains.theirs.confirmations, spend: undefined };
}

async function refund(swap: SwapState, scene: Scene, deposit: Deposit): Promise<void> {
  const { leg, terms } = scene;
  if (!scene.isOpen || isConfirmed(deposit) || isOwed(scene, deposit)) return;
  // Until the refund is final a pre-signature of ours can be used, and then we need time to claim.
  const mayBeReleased = swap.restored === true || leg.rounds.some(({ released }) => released);
  const isContested =
    !leg.reopened &&
    ((terms.role === 'counterparty' && mayBeReleased) || leg.revealed !== undefined);
  const seconds = isContested ? scene.left('theirs') - terms.offer.timing.margin : Infinity;
  const { funder, account } = terms.keys;
  const intent = {
    kind: 'refund',
    deposit,
    funderKey: funder.secretKey,
    accountKey: account.secretKey,
    to: scene.addressIn(swap, 'own'),
  } as const;
  await scene.attempt(async () => void (await scene.provide('own', 'refund', 'refund', seconds)));
  await scene.pursue('own', intent, seconds);
}

/** Whether this deposit is the peer's by now, because we have their coins or are sure to get them. */
function isOwed(scene: Scene, deposit: Deposit): boolean {
  const theirs = scene.pinned('theirs');
  if (deposit.id !== scene.leg.deposits.own || !scene.leg.revealed || !theirs) return false;
  return isConfirmed(theirs)
    ? theirs.spend?.kind === 'claim'
    : scene.left('theirs') > scene.terms.offer.timing.margin;
}

function outcomeOf(swap: SwapState, scene: Scene): Outcome | undefined {
  const { leg } = scene;
  const { own, theirs } = scene.deposits;
  if (!own || !theirs || !scene.isFresh) return undefined;
  const { isPaid } = scene;
  const isSettled = (deposit: Deposit): boolean =>
    isSpent(scene, 'own', deposit) || (isPaid && deposit.id === leg.deposits.own);
  if (!own.every(isSettled)) return undefined;
  if (isPaid) return 'swapped';
  if (theirs.some(({ spend }) => spend?.kind === 'claim' && !scene.isFinal('theirs', spend)))
    return undefined;
  if (own.some(({ spend }) => spend?.kind === 'claim')) {
    const ours = theirs.filter(({ id }) => id === (leg.deposits.theirs ?? id));
    const isGone = ours.length > 0 && ours.every((each) => isSpent(scene, 'theirs', each));
    return isGone ? 'lost' : undefined;
  }
  // A deposit that we once saw final may be missing only because the back end has lost it.
  const isAccountedFor = own.some(({ amount }) => amount === scene.terms.coins.own.amount);
  if (leg.deposits.own !== undefined && !isAccountedFor) return undefined;
  if (own.length > 0) return 'refunded';
  // A copy may not know of a deposit that the back end has pruned.
  if (swap.restored && own.gap) return void scene.problems.push(own.gap);
  // A payment that was asked for may still be on its way.
  const mayBePaid = swap.restored === true || leg.asked.length > 0;
  return (mayBePaid ? scene.isOpen : leg.dropped !== undefined) ? 'cancelled' : undefined;
}

/**
 * Whether we gave up and nothing is locked, so that fees need no longer be kept ready. If a
 * reorganisation has undone our deposit, the whole amount may be back in the account.
 */
function isAbandoned({ leg, deposits, isFresh, isOpen }: Scene): boolean {
  return (
    leg.dropped !== undefined &&
    isFresh &&
    (leg.deposits.own === undefined || (isOpen && !leg.revealed)) &&
    deposits.own?.length === 0 &&
    deposits.theirs !== undefined
  );
}

/** Gives how many of these sides' accounts are empty for good. */
async function sweepAll(swap: SwapState, scene: Scene, sides: readonly Side[]): Promise<number> {
  const { account, claimer } = scene.terms.keys;
  let swept = 0;
  for (const side of sides) {
    const key = (side === 'own' ? account : claimer).secretKey;
    const intent = { kind: 'sweep', key, to: scene.addressIn(swap, side) } as const;
    await scene.attempt(async () => void ((await scene.pursue(side, intent, Infinity)) || swept++));
  }
  return swept;
}

function isConfirmed({ spend }: Deposit): boolean {
  return spend !== undefined && spend.depth > 0;
}

/** Whether the deposit is spent for good, and by that kind of spend if one is given. */
function isSpent(
  scene: Scene,
  side: Side,
  deposit: Deposit | undefined,
  kind?: 'claim' | 'refund',
): boolean {
  const spend = deposit?.spend;
  return spend !== undefined && scene.isFinal(side, spend) && (kind ?? spend.kind) === spend.kind;
}
