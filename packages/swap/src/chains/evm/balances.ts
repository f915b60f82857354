// Whether the keys of swaps that have ended still control coins.

import { encodeDeployData, slice, zeroAddress, type Address } from 'viem';

import { SURVEY } from '../../generated/escrow.js';
import { most } from '../bigint.js';
import type { BalanceQuery } from '../driver.js';
import { Contract } from './contract.js';
import { swappedCoins, type Dust } from './dust.js';
import { answerIn, type Node } from './node.js';
import { tokenDust } from './token.js';

/** The answer is paid for as code, so this many take about three million gas under EIP-8037. */
export const QUERIES_PER_REQUEST = 50;

/** The statuses of an escrow in which its tokens are that party's. */
const OWNING_STATUS = { claimer: 1n, funder: 2n };

interface Target {
  account: Address;
  escrow: Address;
  isRefundable: boolean;
  owningStatus: bigint;
  token: Address;
  tokenDust: bigint;
  amount: bigint | undefined;
}

export async function holdsCoins(
  { node, dust }: { node: Node; dust: Dust },
  queries: readonly BalanceQuery[],
): Promise<boolean[]> {
  const answers: boolean[] = [];
  for (let start = 0; start < queries.length; start += QUERIES_PER_REQUEST) {
    const targets = queries.slice(start, start + QUERIES_PER_REQUEST).map(targetOf);
    // In this order, a payment that is mined in between is in both.
    const pending = await readBalances(node, targets, 'pending').catch((error: unknown) => {
      // Many nodes have no pending state.
      if (!answerIn(error)) throw error;
    });
    const mined = await readBalances(node, targets, 'latest');
    const isDust = dust.checker();
    for (const [k, { account, amount }] of targets.entries()) {
      const [now, next] = [mined[k] as bigint, pending?.[k] ?? 0n];
      const holdsMore = ((now | next) & 1n) === 1n;
      const balance = most(now, next) / 2n;
      answers.push(holdsMore || !(await isDust({ address: account, amount, balance })));
    }
  }
  return answers;
}

function targetOf({ escrow, holder, except }: BalanceQuery): Target {
  const contract = new Contract(escrow);
  return {
    account: contract[holder],
    escrow: contract.address,
    isRefundable: holder === 'funder' && except?.toLowerCase() !== contract.address.toLowerCase(),
    owningStatus: OWNING_STATUS[holder],
    token: contract.token ?? zeroAddress,
    tokenDust: tokenDust(escrow.amount),
    amount: swappedCoins(contract),
  };
}

async function readBalances(
  node: Node,
  targets: readonly Target[],
  block: 'latest' | 'pending',
): Promise<readonly bigint[]> {
  const data = encodeDeployData({ ...SURVEY, args: [targets] });
  const answer = await node.call({ data }, block);
  return targets.map((_, k) => BigInt(slice(answer, 32 * k, 32 * (k + 1), { strict: true })));
}
