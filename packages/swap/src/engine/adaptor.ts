// The adaptor signatures of a swap. Values that are stored are in hex.

import * as adaptor from '@quorate/sdk/adaptor';
import { fromHex, QuorateError, toHex } from '@quorate/sdk/internal/runtime';

import type { Signed } from '../chains/driver.js';
import { hasCode } from '../common/errors.js';
import { otherRole, roundOf, type Leg, type Revealed, type Round } from '../protocol/state.js';
import type { Terms } from '../protocol/terms.js';
import type { Results } from './model/decision.js';

/** A check that fails with one of these says nothing of the chooser, and is made again. */
const OWN_FAULTS: readonly QuorateError['code'][] = [
  'internal',
  'unsupported-runtime',
  'wasm-load-failed',
  'wasm-trap',
  'worker-failed',
];

export interface AdaptorScheme {
  /** For the chooser: a fresh y, and what each leg's counterparty is told of it. */
  newRound(number: number, legs: readonly Leg[]): Promise<Results['new-round']>;
  /** For the counterparty: whether the chooser's proofs hold. */
  checkRound(leg: Leg, round: Round): Promise<boolean>;
  /** Both in the leg's last round. A chooser gives its y. */
  preSign(leg: Leg, digest: Uint8Array): Promise<string>;
  verify(leg: Leg, digest: Uint8Array, preSignature: string, witness?: string): Promise<boolean>;
  /** Completes their pre-signature of that round, which the leg must have. */
  adapt(leg: Leg, digest: Uint8Array, revealed: Revealed): Promise<Signed>;
  /** Gives y, unless the signature is not from this pre-signature. */
  extract(round: Round, preSignature: string, signature: Uint8Array): Promise<string | undefined>;
}

export function contextOf(batch: string, round: number): Uint8Array {
  return new TextEncoder().encode(`quorate-swap-v1/${batch}/${round}`);
}

/** The paper's ECDSA-AS2. */
export class EcdsaScheme implements AdaptorScheme {
  /** Each with the public values that it vouches for. A lock holds no secret, and is checked again after a restart. */
  readonly #locks = new Map<string, { source: string; lock: adaptor.Lock }>();

  /** Those of any leg, since all share the role, the batch and the funder's key. */
  constructor(private readonly terms: Terms) {}

  /** The paper's offline phase: one y, n + 1 values of Z and one proof of Z. */
  async newRound(number: number, legs: readonly Leg[]): Promise<Results['new-round']> {
    const context = contextOf(this.terms.offer.batch, number);
    const { witness, statement } = await adaptor.createStatement({ context });
    const { publicKey } = this.terms.keys.funder;
    const counterparties = legs.map(peerKeyOf);
    const options = { statement, witness, publicKey, counterparties, context };
    const batch = await adaptor.bindBatch(options);
    const bindings = batch.counterparties.map(({ binding, lock }, k) => {
      const bindings = { chooser: toHex(batch.binding), counterparty: toHex(binding) };
      const round = { number, statement: toHex(statement), bindings, preSignatures: {} };
      this.#keep(round, undefined, batch.lock);
      this.#keep(round, legs[k], lock);
      return bindings;
    });
    return { witness: toHex(witness), statement: toHex(statement), bindings };
  }

  async checkRound(leg: Leg, round: Round): Promise<boolean> {
    try {
      await Promise.all([this.lock(round), this.lock(round, leg)]);
      return true;
    } catch (error) {
      if (!(error instanceof QuorateError) || OWN_FAULTS.includes(error.code)) throw error;
      return false;
    }
  }

  async preSign({ rounds }: Leg, digest: Uint8Array): Promise<string> {
    const lock = await this.lock(rounds.at(-1) as Round);
    const { secretKey } = this.terms.keys.funder;
    return toHex(await adaptor.preSign({ lock, secretKey, digest }));
  }

  async verify(leg: Leg, digest: Uint8Array, theirs: string, witness?: string): Promise<boolean> {
    const lock = await this.lock(leg.rounds.at(-1) as Round, leg, witness);
    return adaptor.preVerify({ lock, digest, preSignature: fromHex(theirs) });
  }

  async adapt(leg: Leg, digest: Uint8Array, revealed: Revealed): Promise<Signed> {
    const round = roundOf(leg, revealed) as Round;
    const lock = await this.lock(round, leg, revealed.witness);
    const preSignature = fromHex(round.preSignatures.theirs as string);
    const witness = fromHex(revealed.witness);
    return adaptor.adaptRecoverable({ lock, digest, preSignature, witness });
  }

  async extract(round: Round, hex: string, signature: Uint8Array): Promise<string | undefined> {
    try {
      // Extraction needs only Y, which our own lock has as well.
      const lock = await this.lock(round);
      return toHex(await adaptor.extract({ lock, preSignature: fromHex(hex), signature }));
    } catch (error) {
      if (hasCode(error, 'invalid-signature')) return undefined;
      throw error;
    }
  }

  /**
   * Our own lock, or that of the peer on `leg`. It checks the proof of y and the Z of that funder.
   * The chooser's Z has a proof, and ours is checked with our key. The chooser computed the
   * counterparty's itself, so `witness` checks that.
   */
  async lock(round: Round, leg?: Leg, witness?: string): Promise<adaptor.Lock> {
    const kept = this.#locks.get(nameOf(round, leg));
    if (kept?.source === this.#sourceOf(round, leg)) return kept.lock;
    const { offer, keys } = this.terms;
    const lock = await adaptor.check({
      statement: fromHex(round.statement),
      context: contextOf(offer.batch, round.number),
      binding: fromHex(this.#bindingOf(round, leg)),
      ...(leg ? { publicKey: peerKeyOf(leg) } : keys.funder),
      ...(witness !== undefined && { witness: fromHex(witness) }),
    });
    this.#keep(round, leg, lock);
    return lock;
  }

  #keep(round: Round, leg: Leg | undefined, lock: adaptor.Lock): void {
    this.#locks.set(nameOf(round, leg), { source: this.#sourceOf(round, leg), lock });
  }

  /** A round that could not be stored is begun again under the same number. */
  #sourceOf(round: Round, leg: Leg | undefined): string {
    return [round.statement, this.#bindingOf(round, leg), leg?.peerKeys?.funder].join();
  }

  #bindingOf({ bindings }: Round, leg: Leg | undefined): string {
    return bindings[leg ? otherRole(this.terms.role) : this.terms.role];
  }
}

const nameOf = ({ number }: Round, leg?: Leg): string => `${number} ${leg?.offer ?? 'own'}`;
const peerKeyOf = ({ peerKeys }: Leg): Uint8Array => fromHex(peerKeys?.funder ?? '');
