// The calls of ERC-20. What a token answers is a stranger's word.

import { decodeAbiParameters, encodeFunctionData, hexToString, parseAbi, size, slice } from 'viem';
import type { Address, Hex } from 'viem';

import { invalid } from '../../common/errors.js';
import { isFailedCall, type Node } from './node.js';

const abi = parseAbi([
  'function symbol()',
  'function decimals()',
  'function balanceOf(address)',
  'function approve(address, uint256)',
  'function transfer(address, uint256)',
]);
/** One whole token of more would not fit an offer. */
const MAX_DECIMALS = 36n;
/** With no spaces or brackets, so that it cannot pass for an amount or a contract's address. */
const SYMBOL = /^\p{L}[\p{L}\p{N}\p{Sc}._+-]{0,15}$/u;
const NO_SYMBOL = 'TOKEN';
/** A smaller share of a swap's amount is not worth the gas of moving it. */
const DUST_SHARE = 10_000n;

interface TokenCall {
  to: Address;
  data: Hex;
}

export function transferOf(token: Address, to: Address, amount: bigint): TokenCall {
  return {
    to: token,
    data: encodeFunctionData({ abi, functionName: 'transfer', args: [to, amount] }),
  };
}

export function approvalOf(token: Address, spender: Address, amount: bigint): TokenCall {
  return {
    to: token,
    data: encodeFunctionData({ abi, functionName: 'approve', args: [spender, amount] }),
  };
}

export function balanceQuestion(token: Address, holder: Address): TokenCall {
  return {
    to: token,
    data: encodeFunctionData({ abi, functionName: 'balanceOf', args: [holder] }),
  };
}

export async function tokenBalance(
  node: Node,
  token: Address,
  holder: Address,
  block: 'latest' | 'pending' = 'latest',
): Promise<bigint> {
  const balance = wordOf(await node.call(balanceQuestion(token, holder), block));
  if (balance === undefined) throw new Error(`The token ${token} gives no balance.`);
  return balance;
}

/** Dust is at most this, and less than one whole token. */
export function tokenDust(amount: bigint): bigint {
  return amount / DUST_SHARE;
}

/** Strangers send such crumbs to any account that they see. `Survey` in Probes.sol has the same rule. */
export async function isTokenDust(
  node: Node,
  token: Address,
  balance: bigint,
  amount: bigint,
): Promise<boolean> {
  if (balance === 0n || balance > tokenDust(amount)) return balance === 0n;
  return balance < 10n ** BigInt((await describeToken(node, token)).decimals);
}

export async function describeToken(
  node: Node,
  token: Address,
): Promise<{ symbol: string; decimals: number }> {
  const ask = (functionName: 'symbol' | 'decimals'): Promise<Hex> =>
    node.call({ to: token, data: encodeFunctionData({ abi, functionName }) }).catch(noAnswer);
  const [symbol, decimals] = await Promise.all([
    ask('symbol').then(textOf),
    ask('decimals').then(wordOf),
  ]);
  if (decimals === undefined || decimals > MAX_DECIMALS)
    throw invalid(`${token} is not an ERC-20 token that tells its decimals on this chain.`);
  return { symbol: SYMBOL.test(symbol) ? symbol : NO_SYMBOL, decimals: Number(decimals) };
}

/** Whether a holder could send that much now. It is a no whenever that cannot be shown. */
export async function canSend(
  node: Node,
  token: Address,
  from: Address,
  to: Address,
  amount: bigint,
): Promise<boolean> {
  const answer = await node.call({ from, ...transferOf(token, to, amount) }).catch(() => undefined);
  return answer !== undefined && (answer === '0x' || wordOf(answer) === 1n);
}

export function wordOf(answer: Hex): bigint | undefined {
  return size(answer) < 32 ? undefined : BigInt(slice(answer, 0, 32));
}

/** Takes a call that fails as one that says nothing, and lets a node's own faults through. */
export function noAnswer(error: unknown): Hex {
  if (isFailedCall(error)) return '0x';
  throw error;
}

/** Some early tokens give a word that is padded with zeros, in place of a string. */
function textOf(answer: Hex): string {
  try {
    if (size(answer) === 32) return hexToString(answer, { size: 32 });
    return decodeAbiParameters([{ type: 'string' }], answer)[0];
  } catch {
    return '';
  }
}
