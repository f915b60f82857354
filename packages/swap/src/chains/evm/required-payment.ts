// What the user must pay into the swap's accounts.

import type { Address } from 'viem';

import { most } from '../bigint.js';
import type { Deposit, PaidStep, RequiredPayment } from '../driver.js';
import type { Contract } from './contract.js';
import { RESERVES, type PriceList } from './costs.js';
import type { Node } from './node.js';
import { tokenBalance } from './token.js';
import type { TokenChecker } from './token-check.js';
import { nextTokenSweep } from './token-sweep.js';

type Required = RequiredPayment | 'pending' | undefined;

export class PaymentPlanner {
  constructor(
    private readonly chainId: number,
    private readonly node: Node,
    private readonly tokens: TokenChecker,
    private readonly contract: Contract,
    private readonly prices: PriceList,
  ) {}

  async required(step: PaidStep, deposit: Deposit | undefined): Promise<Required> {
    const { claimer, funder, advance } = this.contract;
    if (step === 'lock') return deposit ? undefined : this.#forLock();
    if (step === 'funder-sweep' || step === 'claimer-sweep') {
      const account = step === 'funder-sweep' ? funder : claimer;
      if (!(await nextTokenSweep(this.node, this.contract, account))) return undefined;
      return this.#forGas('sweep', account, await this.prices.of('token'));
    }
    if (deposit?.spend?.depth || (step !== 'claim' && !deposit)) return undefined;
    const cost = await this.prices.of(step);
    if (step !== 'claim') return this.#forGas(step, funder, cost);
    // The engine signs nothing until the advance is final, and asks again then.
    return this.#forGas(step, claimer, cost, deposit?.advanceDepth ? 0n : advance);
  }

  async #forGas(
    step: keyof typeof RESERVES,
    address: Address,
    cost: bigint,
    coming = 0n,
  ): Promise<Required> {
    const { confirmed, balance } = await fundsOf((block) => this.node.balance(address, block));
    const needed = RESERVES[step].enough * cost - coming;
    // A payment that is not mined can still be taken back, and y is revealed on the strength of this one.
    if (balance >= needed) return step === 'claim' && confirmed < needed ? 'pending' : undefined;
    return this.#payment(
      'gas',
      address,
      (await this.prices.deposit(step, cost)) - coming - balance,
    );
  }

  /** Gas comes before a token, which could not leave the account without it. */
  async #forLock(): Promise<Required> {
    const { funder, token, amount, value } = this.contract;
    const coins = await fundsOf((block) => this.node.balance(funder, block));
    const tokens =
      token && (await fundsOf((block) => tokenBalance(this.node, token, funder, block)));
    // Read after the balances, which a lock that was mined a moment ago has emptied.
    const nonce = await this.node.nonce(funder);
    if (nonce > this.contract.nonce) return undefined;
    // Its issuer may have paused it, or turned a fee on, since the terms were agreed.
    if (token) await this.tokens.checkRecently(token, amount);
    const cost = await this.prices.of('lock', { isApproved: nonce > 0 });
    if (coins.balance < value + RESERVES.lock.enough * cost) {
      const lacking = value + (await this.prices.deposit('lock', cost)) - coins.balance;
      return this.#payment(token ? 'gas' : 'escrow', funder, lacking);
    }
    if (!tokens || tokens.balance >= amount) return undefined;
    return this.#payment('escrow', funder, amount - tokens.balance, token);
  }

  /** With its link of EIP-681. */
  #payment(
    purpose: RequiredPayment['purpose'],
    address: Address,
    amount: bigint,
    token?: Address,
  ): RequiredPayment {
    const uri = token
      ? `ethereum:${token}@${this.chainId}/transfer?address=${address}&uint256=${amount}`
      : `ethereum:${address}@${this.chainId}?value=${amount}`;
    return { purpose, address, amount, ...(token && { token }), uri };
  }
}

/** `balance` is with payments on their way in, where the node shows them, but not less ours on their way out. */
async function fundsOf(
  read: (block: 'latest' | 'pending') => Promise<bigint>,
): Promise<{ confirmed: bigint; balance: bigint }> {
  const pending = await read('pending').catch(() => 0n);
  const confirmed = await read('latest');
  return { confirmed, balance: most(pending, confirmed) };
}
