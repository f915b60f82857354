// The adaptor signatures of a leg: the paper's ECDSA-AS2.

import * as adaptor from '@quorate/sdk/adaptor';
import { fromHex, toHex } from '@quorate/sdk/internal/runtime';

import type { Deposit } from '../chain.js';
import type { Round, Side } from '../state.js';
import type { Scene } from './scene.js';

export function contextOf(batch: string, round: number): Uint8Array {
  return new TextEncoder().encode(`quorate-swap-v1/${batch}/${round}`);
}

/** A leg's checked locks by side and round, each with the public values that it vouches for. */
export type KeptLocks = Map<string, { source: string; lock: adaptor.Lock }>;

/** A lock holds no secret, and is kept only in memory: after a restart it is checked again. */
export function keepLock(scene: Scene, round: Round, side: Side, lock: adaptor.Lock): void {
  scene.keptLocks.set(`${side} ${round.number}`, { source: sourceOf(scene, round), lock });
}

export async function lockOf(
  scene: Scene,
  round: Round,
  side: Side,
  witness?: string,
): Promise<adaptor.Lock> {
  const kept = scene.keptLocks.get(`${side} ${round.number}`);
  if (kept?.source === sourceOf(scene, round)) return kept.lock;
  const lock = await checkLock(scene, round, side, witness);
  keepLock(scene, round, side, lock);
  return lock;
}

/** A round that could not be stored is begun again under the same number. */
function sourceOf({ leg }: Scene, { statement, bindings }: Round): string {
  return [statement, bindings.chooser, bindings.counterparty, leg.peerKeys?.funder].join();
}

/**
 * Checks the proof of y and the Z of that side's funder. The chooser's Z has a proof, and ours is
 * checked with our key. The chooser computed the counterparty's itself, so `witness` checks that.
 */
function checkLock(
  { terms, leg }: Scene,
  round: Round,
  side: Side,
  witness?: string,
): Promise<adaptor.Lock> {
  const { role, offer, keys } = terms;
  const common = {
    statement: fromHex(round.statement),
    context: contextOf(offer.batch, round.number),
  };
  if (side === 'own')
    return adaptor.check({ ...common, ...keys.funder, binding: fromHex(round.bindings[role]) });
  const binding = fromHex(round.bindings[role === 'chooser' ? 'counterparty' : 'chooser']);
  const publicKey = fromHex(leg.peerKeys?.funder ?? '');
  return adaptor.check({
    ...common,
    binding,
    publicKey,
    witness: witness === undefined ? undefined : fromHex(witness),
  });
}

export function digestOf(scene: Scene, side: Side, deposit: Deposit): Uint8Array {
  return scene.terms.chains[side].digest(scene.escrow(side), deposit);
}

export async function preSign(scene: Scene, lock: adaptor.Lock, deposit: Deposit): Promise<string> {
  const { secretKey } = scene.terms.keys.funder;
  return toHex(await adaptor.preSign({ lock, secretKey, digest: digestOf(scene, 'own', deposit) }));
}

export function preVerify(
  scene: Scene,
  lock: adaptor.Lock,
  deposit: Deposit,
  preSignature: string,
): Promise<boolean> {
  return adaptor.preVerify({
    lock,
    digest: digestOf(scene, 'theirs', deposit),
    preSignature: fromHex(preSignature),
  });
}
