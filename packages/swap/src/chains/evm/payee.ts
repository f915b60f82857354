// Whether an address takes coins. One with code may not: a contract, or an account that has
// delegated to one (EIP-7702).

import { numberToHex, parseEther, zeroAddress, type Address, type Hex } from 'viem';

import { failure, invalid } from '../../common/errors.js';
import { least } from '../bigint.js';
import { answerIn, isFailedCall, NOBODY, type Node } from './node.js';

const DELEGATION = '0xef0100';
const TEST_VALUE = parseEther('1');
const TEST_GAS = 5_000_000n;

export async function checkPayee(node: Node, address: Address): Promise<void> {
  const code = await node.code(address);
  if (code === '0x') return;
  try {
    await tryPaying(node, address);
  } catch (error) {
    if (!isFailedCall(error)) throw error;
    throw invalid(`${refusal(address, code)} Give another address.`);
  }
}

/** Gives the error to throw for a sweep that could not be estimated. */
export async function sweepFailure(
  node: Node,
  { from, to }: { from: Address; to: Address },
  error: unknown,
): Promise<unknown> {
  const code = isFailedCall(error) ? await node.code(to) : '0x';
  if (code === '0x') return error;
  const message = `${refusal(to, code)} They stay in the swap's account ${from} until it takes them.`;
  return failure(message);
}

async function tryPaying(node: Node, to: Address): Promise<void> {
  const call = { to, gas: TEST_GAS };
  try {
    const funded = { [NOBODY]: { balance: numberToHex(1000n * TEST_VALUE) } };
    await node.callAsIf({ ...call, from: NOBODY, value: TEST_VALUE }, funded);
  } catch (error) {
    if (isFailedCall(error) || !answerIn(error)) throw error;
    await node.call({ ...call, ...(await findPayer(node)) });
  }
}

/** For nodes without state overrides. A call of no value still finds most that refuse. */
async function findPayer(node: Node): Promise<{ from: Address; value: bigint }> {
  for (const from of [NOBODY, zeroAddress, (await node.head()).miner]) {
    const value = least(await node.balance(from), TEST_VALUE);
    if (value > 0n) return { from, value };
  }
  return { from: NOBODY, value: 0n };
}

function refusal(address: Address, code: Hex): string {
  return code.toLowerCase().startsWith(DELEGATION)
    ? `${address} has delegated to a contract (EIP-7702) that refuses coins.`
    : `${address} is a contract that refuses coins.`;
}
