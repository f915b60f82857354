// The P2WSH escrow, and the two transactions that spend it.

import { secp256k1 } from '@noble/curves/secp256k1.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { concat, fromHex, toHex } from '@quorate/sdk/internal/runtime';
import { RawTx, Script, SigHash, Transaction } from '@scure/btc-signer';

import { invalid, unsafe } from '../../common/errors.js';
import type { Deposit, Escrow, Spend, Transfer } from '../driver.js';
import { idOf, type Spending, type Tx } from './transaction.js';

/** From here on, a lock time is a date and not a height. */
const FIRST_DATE = 500_000_000;
/** Allows replacement, and leaves nLockTime in force. */
const SEQUENCE = 0xfffffffd;
const FINAL_SEQUENCE = 0xffffffff;

type Payout = Extract<Transfer, { kind: 'claim' | 'refund' }>;

export function witnessScript({ funder, claimer, locktime }: Escrow): Uint8Array {
  if (!Number.isInteger(locktime) || locktime < 1 || locktime >= FIRST_DATE) {
    throw unsafe(
      `A lock time must be a block height from 1 to ${FIRST_DATE - 1}, not ${locktime}.`,
    );
  }
  return Script.encode([
    ...([funder, 'CHECKSIGVERIFY', claimer, 'CHECKSIG'] as const),
    ...(['IFDUP', 'NOTIF', locktime, 'CHECKLOCKTIMEVERIFY', 'ENDIF'] as const),
  ]);
}

export function outputScript(escrow: Escrow): Uint8Array {
  return Script.encode([0, sha256(witnessScript(escrow))]);
}

/** BIP 143. */
export function digestOf(
  tx: Tx,
  input: number,
  script: Uint8Array,
  hashType: number,
  amount: bigint,
): Uint8Array {
  const unsigned = Transaction.fromRaw(RawTx.encode(tx), { allowUnknownOutputs: true });
  return unsigned.preimageWitnessV0(input, script, hashType, amount);
}

function spendOf({ id }: Pick<Deposit, 'id'>, lockTime: number, outputs: Tx['outputs']): Tx {
  const [, txid, index] = /^([0-9a-f]{64}):(\d{1,9})$/.exec(id) ?? [];
  if (txid === undefined) throw invalid('A deposit is named by its txid and output number.');
  const input = { txid: fromHex(txid), index: Number(index), finalScriptSig: new Uint8Array() };
  return { version: 2, lockTime, inputs: [{ ...input, sequence: SEQUENCE }], outputs };
}

/**
 * SIGHASH_NONE leaves the fee and the destination to the claimer. nLockTime must be 0: with the
 * escrow's own, anybody could take the funder's signature through the refund branch.
 */
export function claimDigest(escrow: Escrow, deposit: Deposit): Uint8Array {
  return digestOf(spendOf(deposit, 0, []), 0, witnessScript(escrow), SigHash.NONE, deposit.amount);
}

/** The size of a payout in virtual bytes, with the longest signatures. */
export function sizeOf(kind: Payout['kind'], scriptLength: number): number {
  const witness = 2 + 1 + 73 + (kind === 'claim' ? 73 : 1) + 80;
  return 60 + scriptLength + Math.ceil(witness / 4);
}

export function signPayout(
  escrow: Escrow,
  payout: Payout,
  to: Uint8Array,
  fee: bigint,
): { id: string; raw: string } {
  const { deposit } = payout;
  const script = witnessScript(escrow);
  const lockTime = payout.kind === 'claim' ? 0 : escrow.locktime;
  const tx = spendOf(deposit, lockTime, [{ script: to, amount: deposit.amount - fee }]);
  const digest = digestOf(tx, 0, script, SigHash.ALL, deposit.amount);
  const sign = (key: Uint8Array): Uint8Array =>
    concat(
      secp256k1.sign(digest, key, { prehash: false, format: 'der' }),
      Uint8Array.of(SigHash.ALL),
    );
  const signatures =
    payout.kind === 'claim'
      ? [sign(payout.claimerKey), concat(toDer(payout.signature), Uint8Array.of(SigHash.NONE))]
      : [new Uint8Array(), sign(payout.funderKey)];
  const raw = RawTx.encode({ ...tx, segwitFlag: true, witnesses: [[...signatures, script]] });
  return { id: idOf(tx), raw: toHex(raw) };
}

/** A signature covers the amount that is spent (BIP 143), which outlives the deposit's block. */
export function isSignedForAgreedAmount(escrow: Escrow, spending: Spending): boolean {
  const { outpoint: id, lockTime, signature, paidOut = 0n, payee = '' } = spending;
  try {
    const bytes = fromHex(signature);
    const tx = spendOf({ id }, lockTime, [{ script: fromHex(payee), amount: paidOut }]);
    const digest = digestOf(tx, 0, witnessScript(escrow), bytes.at(-1) ?? 0, escrow.amount);
    const options = { prehash: false, lowS: false, format: 'der' } as const;
    return secp256k1.verify(bytes.slice(0, -1), digest, escrow.funder, options);
  } catch {
    return false;
  }
}

function toDer(compact: Uint8Array): Uint8Array {
  return secp256k1.Signature.fromBytes(compact, 'compact').toBytes('der');
}

/**
 * Goes by the lock time, since the witness can mislead: a miner may put a wrong signature in place
 * of a refund's empty one, and the claimer a right one, and the coins still go back to the funder.
 * The funder signs nothing else that passes the time lock, and all that fails it needs the claimer.
 */
export function classify(
  escrow: Escrow,
  { lockTime, sequence, signature }: Spending,
): Omit<Spend, 'depth'> {
  const isRefund =
    lockTime >= escrow.locktime && lockTime < FIRST_DATE && sequence !== FINAL_SEQUENCE;
  // Consensus demands strict DER (BIP 66) and one more byte, but neither low S nor a known hash type.
  return isRefund
    ? { kind: 'refund', signature: undefined }
    : { kind: 'claim', signature: fromHex(signature).slice(0, -1) };
}
