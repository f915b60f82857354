// Turns an intent into the transaction that should be pending. It always takes the confirmed nonce,
// so each transaction replaces the last, and after a reorg it simply starts from an earlier one.

import { secp256k1 } from '@noble/curves/secp256k1.js';
import { QuorateError } from '@quorate/sdk/internal';
import {
  bytesToHex,
  keccak256,
  numberToHex,
  parseTransaction,
  recoverAddress,
  type Address,
  type Hex,
} from 'viem';
import { signTransaction } from 'viem/accounts';

import type { Circumstances, Intent, Transaction } from '../chain.js';
import { addressOf, type Contract } from './contract.js';
import { costOf, firstBid, higherBid, most, urgencyOf, type Market, type Quote } from './fees.js';
import type { Call, Node } from './node.js';
import type { Settings } from './options.js';

const TRANSFER_GAS = 21_000n;

interface Account {
  key: Uint8Array;
  address: Address;
  nonce: number;
  balance: bigint;
}

interface Plan {
  quote: Quote;
  /** The most that may go on fees. */
  budget: bigint;
  call(fees: bigint): Call;
}

export class Sender {
  constructor(
    private readonly settings: Settings,
    private readonly node: Node,
    private readonly market: Market,
  ) {}

  async prepare(
    contract: Contract,
    intent: Intent,
    circumstances: Circumstances,
  ): Promise<Transaction | undefined> {
    const key = keyOf(intent);
    const address = addressOf(secp256k1.getPublicKey(key));
    // The nonce is read first. If a block comes in between, we sign for one that is used up.
    const nonce = await this.node.nonce(address);
    const account = { key, address, nonce, balance: await this.node.balance(address) };
    const { previous } = circumstances;
    const plan = await this.#plan(contract, intent, account, previous !== undefined);
    if (plan) return this.#offer(account, plan, circumstances);
    const isSettling =
      intent.kind === 'sweep' && previous && (await this.#isShallow(account, previous));
    return isSettling ? previous : undefined;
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

  async #plan(
    contract: Contract,
    intent: Intent,
    account: Account,
    isStored: boolean,
  ): Promise<Plan | undefined> {
    const { nonce, balance } = account;
    if (intent.kind === 'sweep') return this.#sweep(account, intent.to as Address, contract.amount);
    if (intent.kind === 'lock') {
      if (nonce > 0 || balance <= contract.amount) return undefined;
      return this.#estimated('lock', account, contract.lock());
    }
    const deposit = await contract.read(this.node, 'latest');
    if (!deposit || deposit.spend) return undefined;
    if (intent.kind === 'refund') {
      if ((await this.node.head()).timestamp < contract.deadline) return undefined;
      return this.#estimated('refund', account, contract.refund());
    }
    await this.#checkSignature(contract, intent);
    const call = contract.claim(intent.signature, intent.recovery);
    // An estimate shows the node the witness, which must wait until the engine has stored a claim.
    if (isStored) return this.#estimated('claim', account, call);
    return { quote: await this.market.quote('claim'), budget: balance, call: () => call };
  }

  async #estimated(step: Intent['kind'], account: Account, call: Call): Promise<Plan> {
    const [quote, gas] = await Promise.all([
      this.market.quote(step),
      this.node.estimate(account.address, call),
    ]);
    return {
      quote: { ...quote, gas: gas === TRANSFER_GAS ? gas : gas + gas / 5n },
      budget: account.balance - (call.value ?? 0n),
      call: () => call,
    };
  }

  async #sweep(account: Account, to: Address, principal: bigint): Promise<Plan | undefined> {
    const { balance } = account;
    if (balance === 0n) return undefined;
    // A spike in fees may cost the user some left-over gas, but the swapped coins wait for its end.
    const isPrincipal = 2n * balance >= principal;
    const isWorth = (quote: Quote): boolean => isPrincipal || balance > 3n * costOf(quote);
    if (!isWorth(await this.market.quote('sweep'))) return undefined;
    const { quote } = await this.#estimated('sweep', account, { to, value: balance / 2n });
    if (!isWorth(quote)) return undefined;
    const budget = isPrincipal ? balance / 10n : balance / 2n;
    // To give no transaction would say that the sweep is done.
    if (budget <= quote.dataFee + quote.gas) throw new Error('Its fees are too high for now.');
    return { quote, budget, call: (fees) => ({ to, value: balance - fees }) };
  }

  async #checkSignature(
    contract: Contract,
    { signature, recovery }: Extract<Intent, { kind: 'claim' }>,
  ): Promise<void> {
    const signer = await recoverAddress({
      hash: contract.digest(this.settings.chainId),
      signature: Uint8Array.of(...signature, 27 + recovery),
    }).catch(() => undefined);
    if (signer !== contract.signer)
      throw new QuorateError(
        'invalid-signature',
        "This is not the funder's signature for this escrow.",
      );
  }

  async #offer(
    account: Account,
    plan: Plan,
    { tip, secondsLeft, previous }: Circumstances,
  ): Promise<Transaction | undefined> {
    const { quote } = plan;
    const limit = most(0n, plan.budget - quote.dataFee) / quote.gas;
    const urgency = urgencyOf(secondsLeft);
    let bid = firstBid(quote, urgency, limit);
    if (previous?.nonce === account.nonce) {
      const {
        value = 0n,
        gas = 0n,
        maxFeePerGas = 0n,
        maxPriorityFeePerGas = 0n,
      } = parseTransaction(previous.raw as Hex);
      // One that the account can no longer pay for is in no pool, and need not be outbid.
      if (value + gas * maxFeePerGas + quote.dataFee / 2n <= account.balance) {
        const waited = (tip.ticks - Number(previous.since)) / this.settings.blockTime;
        const higher = higherBid(
          quote,
          urgency,
          limit,
          { maxFeePerGas, maxPriorityFeePerGas },
          waited,
        );
        if (!higher) return previous;
        bid = higher;
      }
    }
    if (limit === 0n) return undefined;

    const raw = await signTransaction({
      privateKey: bytesToHex(account.key),
      transaction: {
        type: 'eip1559',
        chainId: this.settings.chainId,
        nonce: account.nonce,
        gas: quote.gas,
        ...bid,
        ...plan.call(quote.gas * bid.maxFeePerGas + quote.dataFee),
      },
    });
    return {
      id: keccak256(raw),
      raw,
      from: account.address,
      nonce: account.nonce,
      since: tip.ticks,
    };
  }

  /** Whether this transaction, or one that it was to replace, is mined but not yet final. */
  async #isShallow({ address, nonce }: Account, previous: Transaction): Promise<boolean> {
    // Our balance may be newer than our nonce, so the nonce is read again.
    const used = nonce > Number(previous.nonce) ? nonce : await this.node.nonce(address);
    if (used === 0) return false;
    const [head, block] = await Promise.all([
      this.node.head(),
      this.node.blockOf(previous.id as Hex),
    ]);
    const final = most(0n, head.number + 1n - BigInt(this.settings.confirmations));
    if (block !== undefined) return block > final;
    return (await this.node.nonce(address, numberToHex(final))) < used;
  }
}

function keyOf(intent: Intent): Uint8Array {
  if (intent.kind === 'sweep') return intent.key;
  return intent.kind === 'claim' ? intent.claimerKey : intent.accountKey;
}
