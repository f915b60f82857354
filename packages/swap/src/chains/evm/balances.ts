// Whether the keys of swaps that have ended still control coins.

import { encodeDeployData, slice, zeroAddress, type Address } from 'viem';

import { SURVEY_ABI, SURVEY_CREATION } from '../../generated/escrow.js';
import { most } from '../bigint.js';
import type { BalanceQuery } from '../driver.js';
import { Contract } from './contract.js';
import type { Dust } from './dust.js';
import { answerIn, type Node } from './node.js';

/** The answer is paid for as code, so this many take about three million gas under EIP-8037. */
export const QUERIES_PER_REQUEST = 50;

interface Target {
  address: Address;
  escrow: Address;
  amount: bigint;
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
    for (const [k, target] of targets.entries()) {
      const [now, next] = [mined[k] as bigint, pending?.[k] ?? 0n];
      const isUnspent = ((now | next) & 1n) === 1n;
      answers.push(isUnspent || !(await isDust({ ...target, balance: most(now, next) / 2n })));
    }
  }
  return answers;
}

function targetOf({ escrow, holder, except }: BalanceQuery): Target {
  const contract = new Contract(escrow);
  const isOurs = holder === 'funder' && except?.toLowerCase() !== contract.address.toLowerCase();
  return {
    address: contract[holder],
    escrow: isOurs ? contract.address : zeroAddress,
    amount: escrow.amount,
  };
}

async function readBalances(
  node: Node,
  targets: readonly Target[],
  block: 'latest' | 'pending',
): Promise<readonly bigint[]> {
  const args = [
    targets.map(({ address }) => address),
    targets.map(({ escrow }) => escrow),
  ] as const;
  const data = encodeDeployData({ abi: SURVEY_ABI, bytecode: SURVEY_CREATION, args });
  const answer = await node.call({ data }, block);
  return targets.map((_, k) => BigInt(slice(answer, 32 * k, 32 * (k + 1), { strict: true })));
}
