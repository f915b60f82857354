// Signs the transaction that should be pending on a test chain.

import { secp256k1 } from '@noble/curves/secp256k1.js';
import { toHex } from '@quorate/sdk/internal/runtime';

import { most } from '../../chains/bigint.js';
import type { Escrow, FeeTerms, Transaction, Transfer } from '../../chains/driver.js';
import { failure } from '../../common/errors.js';
import { addressOf, decode, idOf, scriptOf, sign, type Call } from './entry.js';
import { depositsOf } from './escrows.js';
import type { Ledger } from './ledger.js';

const publicKeys = new WeakMap<Uint8Array, string>();

export interface Node {
  id: string;
  confirmations: number;
  ledger: Ledger;
}

export function prepare(
  node: Node,
  escrow: Escrow,
  transfer: Transfer,
  { previous, isFirstClaim }: FeeTerms,
): Transaction | undefined {
  const { id, ledger } = node;
  const script = scriptOf(escrow);
  const last = previous && decode(previous.raw).call;
  /** `previous` stands if it makes the same call for enough. Otherwise it is outbid. */
  const signed = (
    subject: string,
    key: Uint8Array,
    callFor: (fee: bigint) => Call,
  ): Transaction => {
    const rival = ledger.pending.find(subject)?.entry;
    if (last && BigInt(last.fee) >= ledger.fee) {
      const isSame = idOf(id, callFor(BigInt(last.fee))) === previous.id;
      // A rival is outbid once, or two engines would bid the coins away.
      const mayStand = !rival || rival.id === previous.id || previous.hasOutbid === 1;
      if (isSame && mayStand) return previous;
    }
    const call = callFor(most(ledger.fee, rival ? BigInt(rival.fee) + 1n : 0n));
    // Another copy of the swap may have sent it.
    const same = rival && BigInt(rival.fee) >= ledger.fee && callFor(BigInt(rival.fee));
    if (same && idOf(id, same) === rival.id) return sign(id, same, key);
    return {
      ...sign(id, call, key),
      hasOutbid: Number(rival !== undefined && rival.kind !== call.kind),
    };
  };

  switch (transfer.kind) {
    case 'lock':
      return undefined;
    case 'advance': {
      const deposits = depositsOf(ledger, escrow);
      const deposit = deposits.find(({ amount, spend }) => amount === escrow.amount && !spend)?.id;
      if (!escrow.advance || !deposit || deposits.some((each) => each.advanceDepth))
        return undefined;
      const call = { kind: 'advance', script, deposit } as const;
      return signed(`advance ${deposit}`, transfer.accountKey, (fee) => ({
        ...call,
        fee: String(fee),
      }));
    }
    case 'sweep': {
      const key = publicKeyOf(transfer.key);
      const [balance, nonce] = [
        ledger.confirmed.balance(addressOf(key)),
        ledger.confirmed.nonce(key),
      ];
      if (balance > ledger.fee)
        return signed(`sweep ${key} ${nonce}`, transfer.key, (fee) => {
          const amount = String(most(0n, balance - fee));
          return { kind: 'sweep', key, to: transfer.to, amount, nonce, fee: String(fee) };
        });
      const mined = ledger.confirmed.find(`sweep ${key} ${nonce - 1}`);
      return mined && ledger.depthOf(mined) < node.confirmations ? previous : undefined;
    }
    default: {
      const [deposit, { to }] = [transfer.deposit.id, transfer];
      if (isFirstClaim) checkClaimable(node, escrow, deposit);
      if (ledger.confirmed.find(`spend ${deposit}`)) return undefined;
      const [key, call] =
        transfer.kind === 'claim'
          ? [transfer.claimerKey, { kind: transfer.kind, signature: toHex(transfer.signature) }]
          : [transfer.funderKey, { kind: transfer.kind }];
      return signed(`spend ${deposit}`, key, (fee) => ({
        ...call,
        script,
        deposit,
        to,
        fee: String(fee),
      }));
    }
  }
}

/** A sweep is prepared at every poll of a swap that has been given up. */
function publicKeyOf(secretKey: Uint8Array): string {
  const key = publicKeys.get(secretKey) ?? toHex(secp256k1.getPublicKey(secretKey));
  publicKeys.set(secretKey, key);
  return key;
}

function checkClaimable({ ledger }: Node, escrow: Escrow, id: string): void {
  const deposit = depositsOf(ledger, escrow).find((each) => each.id === id);
  if (!deposit || deposit.spend || deposit.frozen) throw failure('The deposit cannot be claimed.');
  const forFee = escrow.token
    ? ledger.confirmed.balance(addressOf(toHex(escrow.claimer)))
    : deposit.amount - (escrow.advance ?? 0n);
  if (forFee < ledger.fee) throw failure('The claim cannot pay its fee.');
}
