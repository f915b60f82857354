// What must still be done to bring an account's tokens to the user.

import type { Address } from 'viem';

import type { Contract } from './contract.js';
import type { Call, Node } from './node.js';
import { isTokenDust, tokenBalance, transferOf } from './token.js';

/** First those that the escrow holds for it, and then any in the account itself. */
export async function nextTokenSweep(
  node: Node,
  contract: Contract,
  account: Address,
): Promise<((to: Address) => Call) | undefined> {
  const { token, address, amount } = contract;
  if (!token) return undefined;
  const [state, escrowed, held] = await Promise.all([
    contract.state(node),
    // Not by the state, which says 0 for a token that fails.
    tokenBalance(node, token, address),
    tokenBalance(node, token, account),
  ]);
  const owner = state?.spend && { claim: contract.claimer, refund: contract.funder }[state.spend];
  if (owner === account && !(await isTokenDust(node, token, escrowed, amount)))
    return (to) => contract.withdraw(to);
  return (await isTokenDust(node, token, held, amount))
    ? undefined
    : (to) => transferOf(token, to, held);
}
