// Stands in for the coin wallet that a real user would bring. The swap engine never sees this key.
// It lies unencrypted in localStorage, which is good enough only for worthless coins.

import type { Coins, Payment } from '@quorate/swap';
import {
  BaseError,
  createClient,
  encodeFunctionData,
  erc20Abi,
  http,
  type Address,
  type Client,
  type Hex,
} from 'viem';
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts';
import { getBalance, readContract, sendTransaction, waitForTransactionReceipt } from 'viem/actions';

import { isSameAsset, type AssetName, type Demo } from './demo.js';

const KEY = 'quorate-demo-account';
const RECEIPT_POLL_MS = 300;
/** In whole coins, of each kind. */
export const FAUCET_COINS = 10n;

/** The faucet is the remedy. */
export class InsufficientFunds extends Error {}

export class Account {
  readonly #signer = privateKeyToAccount(storedKey());
  readonly address: Address = this.#signer.address;

  constructor(private readonly demo: Demo) {}

  balance({ chain, token }: AssetName, holder: string = this.address): Promise<bigint> {
    const address = holder as Address;
    const question = { abi: erc20Abi, functionName: 'balanceOf', args: [address] } as const;
    return this.#on(chain, (client) =>
      token
        ? readContract(client, { ...question, address: token as Address })
        : getBalance(client, { address }),
    );
  }

  /** Resolves once the faucet's coins have arrived. */
  async topUp(): Promise<void> {
    await Promise.all(
      this.demo.assets.map(async ({ chain, token, decimals }) => {
        const amount = FAUCET_COINS * 10n ** BigInt(decimals);
        const hash = await this.demo.requestCoins(this.address, { chain, token, amount });
        await this.#on(chain, (client) => waitForTransactionReceipt(client, { hash }));
      }),
    );
  }

  async expectEnoughFor(payments: readonly Coins[]): Promise<void> {
    for (const asset of this.demo.assets) {
      const amount = total(payments, asset);
      if (amount === 0n) continue;
      const balance = await this.balance(asset);
      // A chain's own coin pays for sending too.
      if (asset.token ? balance >= amount : balance > amount) continue;
      const [needed, held] = [amount, balance].map((each) =>
        this.demo.format({ ...asset, amount: each }),
      );
      throw new InsufficientFunds(`You need ${needed} and a little for fees, and have ${held}.`);
    }
  }

  async pay({ chain, token, address, amount }: Payment): Promise<void> {
    const { chainId } = this.demo.chain(chain);
    const args = [address as Address, amount] as const;
    const call = token
      ? {
          to: token as Address,
          data: encodeFunctionData({ abi: erc20Abi, functionName: 'transfer', args }),
        }
      : { to: args[0], value: amount };
    await this.#on(chain, (client) =>
      sendTransaction(client, { ...call, account: this.#signer, chainId, chain: null }),
    );
  }

  /** viem's own messages run to a page. */
  async #on<T>(chain: string, call: (client: Client) => Promise<T>): Promise<T> {
    const { url, symbol } = this.demo.chain(chain);
    // The balances of one chain are read together, in one request.
    const transport = http(url, { retryCount: 0, batch: true });
    try {
      return await call(createClient({ transport, pollingInterval: RECEIPT_POLL_MS }));
    } catch (cause) {
      if (!(cause instanceof BaseError)) throw cause;
      const reason = cause.details || cause.shortMessage;
      throw new Error(`A request to the ${symbol} chain failed: ${reason}`, { cause });
    }
  }
}

export function total(coins: readonly Coins[], asset: AssetName): bigint {
  return coins.reduce((sum, each) => (isSameAsset(each, asset) ? sum + each.amount : sum), 0n);
}

function storedKey(): Hex {
  if (!localStorage.getItem(KEY)) localStorage.setItem(KEY, generatePrivateKey());
  return localStorage.getItem(KEY) as Hex;
}
