// Turns a transfer into the transaction that should be pending. It always takes the confirmed nonce,
// so each transaction replaces the last, and after a reorg it simply starts from an earlier one.

import { secp256k1 } from '@noble/curves/secp256k1.js';
import { bytesToHex, keccak256, parseTransaction, type Address, type Hex } from 'viem';
import { signTransaction } from 'viem/accounts';

import { least, most } from '../bigint.js';
import type { FeeTerms, Transaction, Transfer } from '../driver.js';
import { withWarning } from '../warning.js';
import { addressOf, type Contract } from './contract.js';
import { exactBid, firstBid, higherBid, isTooLow, urgencyOf, type Bid } from './fees.js';
import type { Finality } from './finality.js';
import type { Node } from './node.js';
import type { Settings } from './options.js';
import type { Account, Plan, Planner } from './plan.js';

/** A transaction that may be in a pool. */
interface Pending extends Bid {
  transaction: Transaction;
  /** Whether it makes the plan's call, with enough gas. */
  isSound: boolean;
}

export class Sender {
  constructor(
    private readonly settings: Settings,
    private readonly node: Node,
    private readonly planner: Planner,
    private readonly finality: Finality,
  ) {}

  async prepare(
    contract: Contract,
    transfer: Transfer,
    terms: FeeTerms,
  ): Promise<Transaction | undefined> {
    const key = keyOf(transfer);
    const address = addressOf(secp256k1.getPublicKey(key));
    // The nonce is read first. If a block comes in between, we sign for one that is used up.
    const nonce = await this.node.nonce(address);
    const account = { address, nonce, balance: await this.node.balance(address) };
    const { previous, isFirstClaim = false } = terms;
    const plan = await this.planner.plan(contract, transfer, account, isFirstClaim);
    if (plan) return this.#sign(transfer, account, plan, terms);
    return transfer.kind === 'sweep' && previous ? this.#untilFinal(address, previous) : undefined;
  }

  async broadcast({ id, raw, from, nonce }: Transaction): Promise<void> {
    try {
      await this.node.send(raw as Hex);
    } catch (error) {
      // Each node has its own words for "I have it already", so we ask.
      if (await this.node.knows(id as Hex)) return;
      if ((await this.node.nonce(from as Address)) <= Number(nonce)) throw error;
    }
  }

  async #sign(
    transfer: Transfer,
    account: Account,
    plan: Plan,
    { tip, secondsLeft, previous, isFirstClaim }: FeeTerms,
  ): Promise<Transaction | undefined> {
    const { quote, warning } = plan;
    const forGas = most(0n, plan.budget - quote.dataFee);
    const limit = forGas / quote.gas;
    const urgency = urgencyOf(secondsLeft);
    const pending = pendingOf(previous, account, plan);
    const higher = pending && higherBid(quote, urgency, limit, pending);
    if (pending?.isSound) {
      const waited = (tip.ticks - Number(pending.transaction.since)) / this.settings.blockTime;
      const isKept = higher
        ? !isTooLow(quote, urgency, pending, waited)
        : !isFirstClaim || pending.maxFeePerGas >= quote.base + quote.priority;
      if (isKept)
        return warning ? pending.transaction : withWarning(pending.transaction, undefined);
    }
    if (limit === 0n) return undefined;

    const usual = higher ?? firstBid(quote, urgency, limit);
    const bid = (plan.isEmptying && exactBid(quote, limit, pending)) || usual;
    const gas = most(quote.gas, least(plan.wanted ?? 0n, forGas / most(1n, bid.maxFeePerGas)));
    const raw = await signTransaction({
      privateKey: bytesToHex(keyOf(transfer)),
      transaction: {
        type: 'eip1559',
        chainId: this.settings.chainId,
        nonce: account.nonce,
        gas,
        ...bid,
        ...plan.call(gas * bid.maxFeePerGas + quote.dataFee),
      },
    });
    return {
      id: keccak256(raw),
      raw,
      from: account.address,
      nonce: account.nonce,
      since: tip.ticks,
      ...(warning && { warning }),
    };
  }

  /** Gives a sweep back while it, or one that it was to replace, is mined but not yet final. */
  async #untilFinal(address: Address, sweep: Transaction): Promise<Transaction | undefined> {
    // Our balance may be newer than our nonce, so the nonce is read again.
    const used = await this.node.nonce(address);
    if (used === 0) return undefined;
    const block = await this.node.blockOf(sweep.id as Hex).catch(() => undefined);
    if (block !== undefined) return (await this.finality.isFinal(block)) ? undefined : sweep;
    // Only an archive node could tell when the nonce was used, so we note by which block it was.
    const noted =
      sweep.used === used ? await this.node.header(BigInt(sweep.usedBy ?? 0)) : undefined;
    const header = noted && noted.hash === sweep.usedByHash ? noted : await this.node.head();
    if (await this.finality.isFinal(header.number)) return undefined;
    return { ...sweep, used, usedBy: Number(header.number), usedByHash: header.hash };
  }
}

function pendingOf(
  transaction: Transaction | undefined,
  { nonce, balance }: Account,
  plan: Plan,
): Pending | undefined {
  if (transaction?.nonce !== nonce) return undefined;
  const parsed = parseTransaction(transaction.raw as Hex);
  const { to, data, value = 0n, gas = 0n, maxFeePerGas = 0n, maxPriorityFeePerGas = 0n } = parsed;
  // One that the account can no longer pay for is in no pool, and need not be outbid.
  if (value + gas * maxFeePerGas + plan.quote.dataFee / 2n > balance) return undefined;
  const call = plan.call(0n);
  const isSameCall = to?.toLowerCase() === call.to?.toLowerCase() && data === call.data;
  const isSound = isSameCall && gas >= plan.needed;
  return { transaction, maxFeePerGas, maxPriorityFeePerGas, isSound };
}

function keyOf(transfer: Transfer): Uint8Array {
  if (transfer.kind === 'sweep') return transfer.key;
  return transfer.kind === 'claim' ? transfer.claimerKey : transfer.accountKey;
}
