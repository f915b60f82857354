// The counterparty's steps up to its pre-signature. It pays second and pre-signs second, each time
// after it has checked the chooser's escrow and that its own lock opens well before that one.

import { QuorateError } from '@quorate/sdk/internal/runtime';

import { listKeys, publicKeysOf } from '../keys.js';
import { MAX_ROUNDS, type Message, type Round, type SwapState } from '../state.js';
import { latest, lockTicks } from '../timing.js';
import { fund, pinDeposits, provideForClaim } from './funding.js';
import { lockOf, preSign, preVerify } from './locks.js';
import type { Scene } from './scene.js';

/** The chooser starts a batch when its offers expire, and may be slow to notice. */
const ANSWER_GRACE = 600;
/** The chooser's back ends may be a little ahead of ours. */
const LOCK_TOLERANCE = 1.1;
/** A check that fails with one of these says nothing of the chooser, and is made again. */
const OWN_FAULTS: readonly QuorateError['code'][] = [
  'internal',
  'unsupported-runtime',
  'wasm-load-failed',
  'wasm-trap',
  'worker-failed',
];

export async function advanceCounterparty(swap: SwapState, scene: Scene): Promise<void> {
  const { leg, terms } = scene;
  const { heard } = leg;
  if (leg.dropped !== undefined || leg.revealed) return;
  if (heard?.quit) return scene.drop('The chooser has withdrawn.');
  if (!leg.locks) {
    if (Date.now() > (terms.offer.expires + ANSWER_GRACE) * 1000)
      scene.drop('The chooser did not answer. Someone else may have taken the offer.');
    else if (heard?.locktimes && scene.isFresh) agree(scene, heard, heard.locktimes);
    return;
  }

  pinDeposits(scene);
  const isPaid = leg.asked.includes('lock') || (scene.deposits.own?.length ?? 0) > 0;
  if (scene.until(isPaid ? 'reveal' : 'counterpartyPays') <= 0) {
    return scene.drop(
      isPaid ? 'The chooser did not claim in time.' : 'The swap was not ready for funding in time.',
    );
  }
  if (scene.isFresh && !hasGap(scene))
    return scene.drop("The chooser's lock has come too close to ours.");
  if ((scene.pinned('theirs')?.amount ?? Infinity) < terms.coins.theirs.amount)
    return scene.drop('The chooser paid too little.');
  if (heard?.round && heard.round.number > (leg.rounds.at(-1)?.number ?? 0))
    await beginRound(scene, heard.round);
  const round = leg.rounds.at(-1);
  if (!round || !swap.recoverySaved || leg.dropped !== undefined) return;

  await provideForClaim(scene, 'chooserPays');
  if (!scene.canClaim) return;
  leg.ready = true;
  const [own, theirs] = [scene.secured('own'), scene.secured('theirs')];
  if (!theirs) return;
  await fund(scene, 'counterpartyPays');
  const offered = heard?.round?.number === round.number ? heard.round.preSignature : undefined;
  if (!own || !offered) return;
  if (round.preSignatures.own) {
    // Without the chooser's pre-signature ours is a gift, and the chooser picked the relay.
    if (round.saved && scene.post.isBackedUp(leg)) round.released = true;
  } else if (await preVerify(scene, await lockOf(scene, round, 'theirs'), theirs, offered)) {
    round.amount = String(theirs.amount);
    round.preSignatures = {
      theirs: offered,
      own: await preSign(scene, await lockOf(scene, round, 'own'), own),
    };
  } else {
    scene.drop('The chooser sent a false pre-signature.');
  }
}

function agree(
  scene: Scene,
  { keys }: Message,
  locktimes: NonNullable<Message['locktimes']>,
): void {
  const { leg, terms } = scene;
  if (new Set([keys, publicKeysOf(terms.keys)].flatMap(listKeys)).size < 6)
    return scene.drop('The chooser sent a key that is in use already.');
  leg.locks = {
    own: scene.timeLock('own', locktimes.counterparty),
    theirs: scene.timeLock('theirs', locktimes.chooser),
  };
  const { own, theirs } = terms.chains;
  const offered = lockTicks(terms.offer.timing, own, theirs);
  // The upper bound on their lock matters too: Bitcoin reads a height above 500 million as a date, long past.
  const asOffered =
    scene.leftAtMost('own') <= latest(own, offered.early) * LOCK_TOLERANCE &&
    scene.leftAtMost('theirs') <= latest(theirs, offered.late) * LOCK_TOLERANCE;
  if (asOffered && hasGap(scene) && scene.until('counterpartyPays') > 0) {
    leg.peerKeys = keys;
  } else {
    delete leg.locks;
    scene.drop("The chooser's time locks are unsafe, or not those of its offer.");
  }
}

/** If their chain runs fast and ours slow, we must still have the gap for a refund and a claim. */
function hasGap(scene: Scene): boolean {
  return scene.left('theirs') - scene.leftAtMost('own') >= scene.terms.offer.timing.gap;
}

/** Earlier rounds are kept, since the chooser may not have erased their y. */
async function beginRound(
  scene: Scene,
  { number, statement, bindings }: NonNullable<Message['round']>,
): Promise<void> {
  if (number > MAX_ROUNDS) return scene.drop('The chooser started too many rounds.');
  const round: Round = { number, statement, bindings, preSignatures: {} };
  try {
    await Promise.all([lockOf(scene, round, 'own'), lockOf(scene, round, 'theirs')]);
    scene.leg.rounds.push(round);
  } catch (error) {
    if (!(error instanceof QuorateError) || OWN_FAULTS.includes(error.code)) throw error;
    scene.drop('The chooser sent a false proof.');
  }
}
