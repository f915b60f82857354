// What the transaction for a transfer must do, how much gas it needs and what it may spend.

import { QuorateError } from '@quorate/sdk/internal/runtime';
import { recoverAddress, type Address } from 'viem';

import { failure } from '../../common/errors.js';
import { least, most } from '../bigint.js';
import type { Transfer } from '../driver.js';
import type { Contract } from './contract.js';
import { swappedCoins, type Dust } from './dust.js';
import { costOf, type FeeEstimator, type Quote } from './fees.js';
import { withMargin, type GasEstimator, type Step } from './gas.js';
import { isFailedCall, type Call, type Node } from './node.js';
import { sweepFailure } from './payee.js';
import { approvalOf, tokenBalance } from './token.js';
import { nextTokenSweep } from './token-sweep.js';

/** Unused gas is given back, and this much outlasts a fork that comes while a claim is pending. */
const CLAIM_HEADROOM = 3n;
/** For a payout that cannot be measured. Within these, it gets all that the account can pay for. */
const GUESSED_GAS = { least: 120_000n, most: 1_000_000n };
const GUESSED_PRIORITY = 1_000_000_000n;

export interface Account {
  address: Address;
  nonce: number;
  balance: bigint;
}

export interface Plan {
  quote: Quote;
  /** A pending transaction with less gas would fail. */
  needed: bigint;
  /** More gas than the quote's, to be given as far as the budget goes. */
  wanted?: bigint;
  /** The most that may go on fees. */
  budget: bigint;
  /** Whether it sends all that its fee leaves. */
  isEmptying?: boolean;
  /** Says what was guessed. */
  warning?: string;
  call(fees: bigint): Call;
}

/** For one kind of escrow. */
export class Planner {
  private readonly gasEstimator: GasEstimator;

  constructor(
    private readonly chainId: number,
    private readonly node: Node,
    private readonly fees: FeeEstimator,
    private readonly dust: Dust,
  ) {
    this.gasEstimator = fees.gasEstimator;
  }

  /** Gives nothing if there is nothing to send. */
  async plan(
    contract: Contract,
    transfer: Transfer,
    account: Account,
    isFirstClaim: boolean,
  ): Promise<Plan | undefined> {
    if (transfer.kind === 'sweep') {
      const to = transfer.to as Address;
      return (await this.#sweepToken(account, to, contract)) ?? this.#sweep(account, to, contract);
    }
    if (transfer.kind === 'lock') return this.#lock(account, contract);
    const state = await contract.state(this.node);
    const isOpen = state !== undefined && !state.spend;
    if (transfer.kind === 'advance') {
      if (!isOpen || state.advancedIn > 0n || contract.advance === 0n) return undefined;
      return this.#estimated('advance', account, contract.payAdvance());
    }
    if (transfer.kind === 'refund') {
      if (!isOpen || (await this.node.head()).timestamp < contract.deadline) return undefined;
      const call = contract.refund();
      return this.#bestEffort('refund', account, call, () =>
        this.node.estimate(account.address, call).catch(() => this.gasEstimator.gas('refund')),
      );
    }
    if (!isOpen && isFirstClaim) throw new Error('It shows no unspent escrow to claim.');
    if (!isOpen) return undefined;
    await this.#checkSignature(contract, transfer);
    // This call gives y away, so it is never the one that is estimated.
    const call = contract.claim(transfer.signature, transfer.recovery);
    if (isFirstClaim) return this.#firstClaim(account, call);
    return this.#bestEffort('claim', account, call, () =>
      this.gasEstimator.gas('claim', { fresh: true }),
    );
  }

  async #lock(account: Account, contract: Contract): Promise<Plan | undefined> {
    const { token, amount, address, value, nonce } = contract;
    if (account.nonce > nonce || account.balance <= value) return undefined;
    if (token && (await tokenBalance(this.node, token, account.address)) < amount) return undefined;
    if (token && account.nonce < nonce)
      return this.#estimated('token', account, approvalOf(token, address, amount), value);
    return this.#estimated('lock', account, contract.lock(), value);
  }

  /** For a call that shows no secret. `kept` is not to be spent on fees. */
  async #estimated(
    step: Step,
    { address, balance }: Account,
    call: Call,
    kept = 0n,
  ): Promise<Plan> {
    const needed = await this.node.estimate(address, call);
    const quote = await this.fees.quoteFor(step, needed);
    return { quote, needed, budget: balance - kept, call: () => call };
  }

  async #firstClaim({ address, balance }: Account, call: Call): Promise<Plan> {
    const needed = await this.gasEstimator.gas('claim', { fresh: true });
    const quote = await this.fees.quoteFor('claim', needed, { fresh: true });
    if (balance < costOf(quote))
      throw failure(
        `The account ${address} holds ${balance} wei, and its claim needs ${costOf(quote)} for gas.`,
      );
    return { quote, needed, wanted: CLAIM_HEADROOM * quote.gas, budget: balance, call: () => call };
  }

  /** A payout that waits for a figure may come too late, so whatever the node withholds is guessed. */
  async #bestEffort(
    step: 'claim' | 'refund',
    { balance }: Account,
    call: Call,
    measure: () => Promise<bigint>,
  ): Promise<Plan> {
    const [measured, quoted, dataFee] = await Promise.all([
      measure().catch(() => undefined),
      this.node.prices().catch(() => undefined),
      this.gasEstimator.dataFee(step).catch(() => undefined),
    ]);
    const prices = quoted ?? { base: (await this.node.head()).base, priority: GUESSED_PRIORITY };
    const needed = measured ?? this.gasEstimator.lastGas(step) ?? GUESSED_GAS.least;
    const affordable = balance / (2n * (prices.base + prices.priority) + 1n);
    const gas = measured ? withMargin(measured) : most(needed, least(affordable, GUESSED_GAS.most));
    const guessed = [
      ...(measured === undefined ? ['gas'] : []),
      ...(quoted === undefined || dataFee === undefined ? ['fee'] : []),
    ].join(' and ');
    return {
      // An unknown data fee is left a tenth of the account.
      quote: { ...prices, gas, dataFee: dataFee ?? balance / 10n },
      needed,
      budget: balance,
      call: () => call,
      ...(measured && step === 'claim' && { wanted: CLAIM_HEADROOM * gas }),
      ...(guessed && {
        warning: `The node of eip155:${this.chainId} gave no estimate, so this ${step} rests on a guess of its ${guessed}.`,
      }),
    };
  }

  /** It throws rather than give nothing, which would say that the tokens have gone. */
  async #sweepToken(account: Account, to: Address, contract: Contract): Promise<Plan | undefined> {
    const next = await nextTokenSweep(this.node, contract, account.address);
    if (!next) return undefined;
    const plan = await this.#estimated('token', account, next(to)).catch((error: unknown) => {
      if (!isFailedCall(error)) throw error;
      throw failure(
        `The token ${contract.token} refuses the payout to ${to}. It is paused, or has blocked an address. The tokens stay yours, and are sent when it allows.`,
      );
    });
    if (plan.budget <= plan.quote.dataFee + plan.quote.gas * (plan.quote.base + 1n))
      throw failure(
        `The account ${account.address} lacks the gas to send its tokens at present fees.`,
      );
    return plan;
  }

  async #sweep(
    { address, balance }: Account,
    to: Address,
    contract: Contract,
  ): Promise<Plan | undefined> {
    const amount = swappedCoins(contract);
    const needed = await this.dust.gasIfWorth({ address, balance, amount }, () =>
      this.node.estimate(address, { to, value: balance / 2n }).catch(async (error: unknown) => {
        throw await sweepFailure(this.node, { from: address, to }, error);
      }),
    );
    if (needed === undefined) return undefined;
    const quote = await this.fees.quoteFor('sweep', needed);
    // A spike in fees may cost the user some left-over gas, but the swapped coins wait for its end.
    const budget = amount !== undefined && 2n * balance >= amount ? balance / 10n : balance / 2n;
    // To give no transaction would say that the sweep is done.
    if (budget <= quote.dataFee + quote.gas) throw new Error('Its fees are too high for now.');
    return {
      quote,
      needed,
      budget,
      isEmptying: true,
      call: (fees) => ({ to, value: balance - fees }),
    };
  }

  async #checkSignature(
    contract: Contract,
    { signature, recovery }: Extract<Transfer, { kind: 'claim' }>,
  ): Promise<void> {
    const signer = await recoverAddress({
      hash: contract.digest(this.chainId),
      signature: Uint8Array.of(...signature, 27 + recovery),
    }).catch(() => undefined);
    if (signer !== contract.signer)
      throw new QuorateError(
        'invalid-signature',
        "This is not the funder's signature for this escrow.",
      );
  }
}
