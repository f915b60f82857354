import * as adaptor from '@quorate/sdk/adaptor';
import { fromHex } from '@quorate/sdk/internal/runtime';

import type { Deposit, Intent } from '../chain.js';
import type { Revealed, SwapState } from '../state.js';
import { digestOf, lockOf } from './locks.js';
import type { Scene } from './scene.js';

/** Completes their pre-signature with y. Gives nothing if the leg has none of that round. */
export async function claimIntent(
  swap: SwapState,
  scene: Scene,
  deposit: Deposit,
  { round: number, witness }: Revealed,
): Promise<Intent | undefined> {
  const round = scene.leg.rounds.find((each) => each.number === number);
  if (!round?.preSignatures.theirs) return undefined;
  const signed = await adaptor.adaptRecoverable({
    lock: await lockOf(scene, round, 'theirs', witness),
    digest: digestOf(scene, 'theirs', deposit),
    preSignature: fromHex(round.preSignatures.theirs),
    witness: fromHex(witness),
  });
  return {
    kind: 'claim',
    deposit,
    claimerKey: scene.terms.keys.claimer.secretKey,
    to: scene.addressIn(swap, 'theirs'),
    ...signed,
  };
}
