// Stands in for the coin wallet that a real user would bring. The swap engine never sees this key.
// It lies unencrypted in localStorage, which is good enough only for worthless coins.

import type { Coins, Payment } from '@quorate/swap';
import { BaseError, createClient, http, type Address, type Client, type Hex } from 'viem';
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts';
import {
  estimateFeesPerGas,
  getBalance,
  sendTransaction,
  waitForTransactionReceipt,
} from 'viem/actions';

import type { Demo } from './demo.js';

const KEY = 'quorate-demo-account';
/** That of a plain transfer, twice over, since fees may rise before it is sent. */
const SENDING_GAS = 42_000n;
const RECEIPT_POLL_MS = 300;
/** In whole coins, on each chain. */
export const FAUCET_COINS = 10n;

/** The faucet is the remedy. */
export class InsufficientFunds extends Error {}

export class Account {
  readonly #signer = privateKeyToAccount(storedKey());
  readonly address: Address = this.#signer.address;

  constructor(private readonly demo: Demo) {}

  balance(chain: string, address: string = this.address): Promise<bigint> {
    return this.#on(chain, (client) => getBalance(client, { address: address as Address }));
  }

  /** Resolves once the faucet's coins have arrived. */
  async topUp(): Promise<void> {
    await Promise.all(
      this.demo.chains.map(async ({ id, decimals }) => {
        const amount = FAUCET_COINS * 10n ** BigInt(decimals);
        const hash = await this.demo.requestCoins(this.address, { chain: id, amount });
        await this.#on(id, (client) => waitForTransactionReceipt(client, { hash }));
      }),
    );
  }

  /** What to keep aside for making one payment. */
  async sendingFee(chain: string): Promise<bigint> {
    const fees = await this.#on(chain, (client) => estimateFeesPerGas(client, { chain: null }));
    return SENDING_GAS * fees.maxFeePerGas;
  }

  async expectMoreThan(needs: readonly Coins[]): Promise<void> {
    for (const chain of new Set(needs.map((coins) => coins.chain))) {
      const amount = total(needs, chain);
      const balance = await this.balance(chain);
      if (balance > amount) continue;
      throw new InsufficientFunds(
        `You need ${this.demo.format({ chain, amount })} and a little for fees, and have ${this.demo.format({ chain, amount: balance })}.`,
      );
    }
  }

  async pay({ chain, address, amount }: Payment): Promise<void> {
    const { chainId } = this.demo.chain(chain);
    const request = { account: this.#signer, to: address as Address, value: amount, chainId };
    await this.#on(chain, (client) => sendTransaction(client, { ...request, chain: null }));
  }

  /** viem's own messages run to a page. */
  async #on<T>(chain: string, call: (client: Client) => Promise<T>): Promise<T> {
    const { url, symbol } = this.demo.chain(chain);
    const transport = http(url, { retryCount: 0 });
    try {
      return await call(createClient({ transport, pollingInterval: RECEIPT_POLL_MS }));
    } catch (cause) {
      if (!(cause instanceof BaseError)) throw cause;
      const reason = cause.details || cause.shortMessage;
      throw new Error(`A request to the ${symbol} chain failed: ${reason}`, { cause });
    }
  }
}

export function total(coins: readonly Coins[], chain: string): bigint {
  return coins.reduce((sum, each) => (each.chain === chain ? sum + each.amount : sum), 0n);
}

function storedKey(): Hex {
  if (!localStorage.getItem(KEY)) localStorage.setItem(KEY, generatePrivateKey());
  return localStorage.getItem(KEY) as Hex;
}
