// The chooser's steps up to the moment when it reveals y.
//
// Whoever holds our pre-signature can claim as soon as y is out. So we pre-sign only for legs that
// are funded, reveal only with a pre-signature from each of them, and burn y if one falls away.

import * as adaptor from '@quorate/sdk/adaptor';
import { fromHex, toHex } from '@quorate/sdk/internal/runtime';

import type { Deposit, Tip } from '../chain.js';
import { listKeys, publicKeysOf, type PublicKeys } from '../keys.js';
import { hasSigned, MAX_ROUNDS, type Round, type SwapState } from '../state.js';
import { lockTicks } from '../timing.js';
import { fund, isFunded, pinDeposits, provideForClaim } from './funding.js';
import { contextOf, keepLock, lockOf, preSign, preVerify } from './locks.js';
import { reveal, TOO_LATE } from './reveal.js';
import type { Scene } from './scene.js';

/** `inherited` is a y under which more may have been signed than the state says. */
export async function advanceChooser(
  swap: SwapState,
  scenes: readonly Scene[],
  inherited: string | undefined,
): Promise<void> {
  if (scenes.some(({ leg }) => leg.revealed)) return;
  const live = (): Scene[] => scenes.filter(({ leg }) => leg.dropped === undefined);
  for (const scene of live())
    if (scene.leg.heard?.quit) scene.drop('The counterparty has withdrawn.');
  if (scenes.every(({ leg }) => !leg.locks)) {
    admit(scenes);
    if (live().length > 0 && live().every(({ leg, isFresh }) => leg.peerKeys && isFresh))
      await agree(swap, live());
    return;
  }

  for (const scene of live()) await scene.attempt(() => advanceLeg(swap, scene));
  if (
    swap.signedAt !== undefined &&
    Date.now() > swap.signedAt + swap.patience * 1000 &&
    live().some(isComplete)
  ) {
    for (const scene of live())
      if (!isComplete(scene)) scene.drop('The counterparty held up the batch.');
  }

  const number = Math.max(...scenes.map(({ leg }) => leg.rounds.at(-1)?.number ?? 0));
  const isInDoubt = inherited !== undefined && swap.witness === inherited;
  const isBurnt = scenes.some(
    ({ leg }) =>
      leg.dropped !== undefined &&
      leg.rounds.some((round) => round.number === number && (round.preSignatures.own || isInDoubt)),
  );
  if (isBurnt || live().length === 0) swap.witness = swap.signedAt = undefined;
  if (live().length === 0) return;
  if (swap.witness === undefined) {
    if (number < MAX_ROUNDS) await beginRound(swap, live(), number + 1);
    else for (const scene of live()) scene.drop('Too many counterparties fell away.');
  } else if (swap.signedAt === undefined) {
    if (live().every(isFunded)) await preSignAll(swap, live());
  } else if (
    live().every(
      (scene) => isComplete(scene) && scene.until('reveal') > 0 && scene.post.isBackedUp(scene.leg),
    )
  ) {
    await reveal(swap, live(), { round: number, witness: swap.witness });
  }
}

/** Takes each leg's first acceptance, until the offers expire. */
function admit(scenes: readonly Scene[]): void {
  const ours = scenes.flatMap(({ terms }) => listKeys(publicKeysOf(terms.keys)));
  const taken = new Set([
    ...ours,
    ...scenes.flatMap(({ leg }) => (leg.peerKeys ? listKeys(leg.peerKeys) : [])),
  ]);
  for (const scene of scenes) {
    const { leg, terms } = scene;
    if (leg.dropped !== undefined || leg.peerKeys) continue;
    if (Date.now() > terms.offer.expires * 1000) {
      scene.drop('Nobody accepted the offer in time.');
    } else if (leg.heard) {
      const expected = taken.size + 3;
      for (const key of listKeys(leg.heard.keys)) taken.add(key);
      if (taken.size === expected) leg.peerKeys = leg.heard.keys;
      else scene.drop('The counterparty sent a key that is in use already.');
    }
  }
}

async function agree(swap: SwapState, scenes: readonly Scene[]): Promise<void> {
  await beginRound(swap, scenes, 1);
  for (const scene of scenes) {
    const { offer, chains } = scene.terms;
    const ticks = lockTicks(offer.timing, chains.theirs, chains.own);
    scene.leg.locks = {
      own: scene.timeLock('own', (scene.tips.own as Tip).ticks + ticks.late),
      theirs: scene.timeLock('theirs', (scene.tips.theirs as Tip).ticks + ticks.early),
    };
  }
}

/** The paper's offline phase: one y, n + 1 values of Z and one proof of Z. */
async function beginRound(
  swap: SwapState,
  scenes: readonly Scene[],
  number: number,
): Promise<void> {
  const { offer, keys } = (scenes[0] as Scene).terms;
  const context = contextOf(offer.batch, number);
  const { witness, statement } = await adaptor.createStatement({ context });
  const counterparties = scenes.map(({ leg }) => fromHex((leg.peerKeys as PublicKeys).funder));
  const batch = await adaptor.bindBatch({
    statement,
    witness,
    publicKey: keys.funder.publicKey,
    counterparties,
    context,
  });
  for (const [k, scene] of scenes.entries()) {
    const theirs = batch.counterparties[k] as adaptor.BoundKey;
    const bindings = { chooser: toHex(batch.binding), counterparty: toHex(theirs.binding) };
    const round = { number, statement: toHex(statement), bindings, preSignatures: {} };
    scene.leg.rounds.push(round);
    keepLock(scene, round, 'own', batch.lock);
    keepLock(scene, round, 'theirs', theirs.lock);
  }
  swap.witness = toHex(witness);
}

async function advanceLeg(swap: SwapState, scene: Scene): Promise<void> {
  const { leg } = scene;
  const round = leg.rounds.at(-1) as Round;
  pinDeposits(scene);
  if (scene.until('reveal') <= 0) return scene.drop(TOO_LATE);
  const isPaid = leg.asked.includes('lock') || (scene.deposits.own?.length ?? 0) > 0;
  if (!isPaid && scene.until('chooserPays') <= 0)
    return scene.drop('The swap was not ready for funding in time.');
  if (
    leg.deposits.theirs !== undefined &&
    (scene.pinned('theirs')?.amount ?? Infinity) < scene.terms.coins.theirs.amount
  ) {
    return scene.drop('The counterparty paid too little.');
  }
  if (swap.recoverySaved && leg.heard?.ready) {
    await provideForClaim(scene, 'chooserPays');
    if (scene.canClaim && scene.isFresh) await fund(scene, 'chooserPays');
  }
  const wasFunded = hasSigned(leg);
  if (!round.preSignatures.own && !isFunded(scene) && scene.until('funded') <= 0) {
    return scene.drop(
      wasFunded ? 'A deposit was undone.' : 'The escrows were not both funded in time.',
    );
  }

  const [answer, deposit] = [leg.heard?.round, scene.secured('theirs')];
  if (
    !round.preSignatures.own ||
    round.preSignatures.theirs ||
    answer?.number !== round.number ||
    !answer.preSignature ||
    !deposit
  )
    return;
  const lock = await lockOf(scene, round, 'theirs', swap.witness);
  if (!(await preVerify(scene, lock, deposit, answer.preSignature)))
    return scene.drop('The counterparty sent a false pre-signature.');
  round.preSignatures.theirs = answer.preSignature;
  round.amount = String(deposit.amount);
}

async function preSignAll(swap: SwapState, scenes: readonly Scene[]): Promise<void> {
  const first = scenes[0] as Scene;
  const lock = await lockOf(first, first.leg.rounds.at(-1) as Round, 'own');
  for (const scene of scenes) {
    const round = scene.leg.rounds.at(-1) as Round;
    round.preSignatures.own = await preSign(scene, lock, scene.secured('own') as Deposit);
    round.released = true;
  }
  swap.signedAt = Date.now();
}

function isComplete(scene: Scene): boolean {
  return isFunded(scene) && scene.leg.rounds.at(-1)?.preSignatures.theirs !== undefined;
}
