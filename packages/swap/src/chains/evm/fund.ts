// Pays a swap's payments from the user's own wallet, over EIP-1193.

import pLimit from 'p-limit';
import { numberToHex, type Address } from 'viem';

import { failure, invalid } from '../../common/errors.js';
import type { Payment } from '../payment.js';
import { expectProvider, type Provider } from './options.js';
import { transferOf } from './token.js';

/**
 * A `fund` for `Swaps.open` that asks the user's wallet, one payment at a time. It leaves payments
 * on other kinds of chain to `otherwise`, or else to the user.
 *
 * @throws `invalid-argument`
 */
export function fundWith(
  provider: Provider,
  otherwise: (payment: Payment) => unknown = () => false,
): (payment: Payment) => Promise<unknown> {
  expectProvider(provider);
  if (typeof otherwise !== 'function') throw invalid('otherwise must be a function.');
  // A wallet refuses a second prompt while one is open, and a switch of network would hit the first.
  const inTurn = pLimit(1);
  return async (payment) => {
    const [, id] = /^eip155:(\d+)$/.exec(payment.chain) ?? [];
    return id ? inTurn(() => send(provider, Number(id), payment)) : await otherwise(payment);
  };
}

async function send(provider: Provider, id: number, payment: Payment): Promise<unknown> {
  const [from] = (await provider.request({ method: 'eth_requestAccounts' })) as Address[];
  if (!from) throw failure('The wallet has no account.');
  const current = async (): Promise<number> =>
    Number(await provider.request({ method: 'eth_chainId' }));
  const switchTo = (chain: number): Promise<unknown> =>
    provider.request({
      method: 'wallet_switchEthereumChain',
      params: [{ chainId: numberToHex(chain) }],
    });
  const before = await current();
  if (before === id) return sendFrom(provider, from, id, payment);
  await switchTo(id);
  if ((await current()) !== id) throw failure(`The wallet did not switch to chain ${id}.`);
  try {
    return await sendFrom(provider, from, id, payment);
  } finally {
    // It may be the node of the chain that it was on. A refusal says nothing of the payment.
    await switchTo(before).catch(() => undefined);
  }
}

async function sendFrom(
  provider: Provider,
  from: Address,
  id: number,
  { purpose, address, amount, token, by }: Payment,
): Promise<unknown> {
  // Earlier prompts may have been open for long. Gas for a claim or refund can help however late it is.
  if (purpose === 'escrow' && by && Date.now() > by.getTime())
    throw failure('It is too late for this payment.');
  const call = token
    ? transferOf(token as Address, address as Address, amount)
    : { to: address, value: numberToHex(amount) };
  return provider.request({
    method: 'eth_sendTransaction',
    params: [{ from, chainId: numberToHex(id), ...call }],
  });
}
