// Whether a token would come out of an escrow as it went in. The node simulates the whole way with
// a made-up balance, so nobody needs to hold the token.

import { secp256k1 } from '@noble/curves/secp256k1.js';
import { decodeAbiParameters, encodeDeployData, getCreateAddress, numberToHex } from 'viem';
import type { Address, RpcStateOverride } from 'viem';

import { failure, unsafe } from '../../common/errors.js';
import { TOKEN_TRIAL } from '../../generated/escrow.js';
import { LruCache } from '../lru-cache.js';
import { addressOf, Contract } from './contract.js';
import { SIMULATION_GAS } from './gas.js';
import { answerIn, isFailedCall, type Node, type Slot } from './node.js';
import { balanceQuestion, canSend, noAnswer, wordOf } from './token.js';

/** A balance that is read from more places is not a stored number. */
const MAX_SLOTS = 12;
const LIFE_MS = 30_000;
const REMEMBERED = 200;
/** By the trial's `Verdict`. */
const FAULTS = [
  undefined,
  'It refuses an approval, as it does when it is paused.',
  'It does not reach an escrow whole: it is paused, limits who may hold it, or takes a fee on transfer.',
  'It would not be paid out to your address, which it may have blocked.',
  'It takes a fee on transfer.',
];
const REBASES =
  'Its balances are not plain numbers, so they can change while it is locked, as with a rebasing token.';

export class TokenChecker {
  readonly #passed = new LruCache<{ gas: bigint; until: number }>(REMEMBERED);

  constructor(private readonly node: Node) {}

  /** Rejects with `unsafe-terms` unless it passes, and gives the gas that the token takes in one step. */
  async check(token: Address, amount: bigint, payee?: Address): Promise<bigint> {
    const gas = await this.#try(token, amount, payee).catch((error: unknown) => {
      if (isFailedCall(error)) throw refusal(token, 'It fails when it is asked for a balance.');
      const text = answerIn(error)?.text.slice(0, 100);
      if (text === undefined) throw error;
      throw failure(
        `The token ${token} cannot be checked. That needs a node with eth_createAccessList and state overrides, and this one says: ${text}`,
      );
    });
    this.#passed.set(`${token} ${amount}`, { gas, until: performance.now() + LIFE_MS });
    return gas;
  }

  /** As `check`, by an answer that may be half a minute old. */
  async checkRecently(token: Address, amount: bigint): Promise<bigint> {
    const known = this.#passed.get(`${token} ${amount}`);
    return known && performance.now() < known.until ? known.gas : this.check(token, amount);
  }

  async #try(token: Address, amount: bigint, payee: Address | undefined): Promise<bigint> {
    // New addresses each time, which no token can have exempted from its rules.
    const key = secp256k1.keygen().publicKey;
    const from = addressOf(key);
    const trial = getCreateAddress({ from, nonce: 0n });
    const keys = { funder: key, claimer: key, account: key };
    const { creation } = new Contract({ ...keys, amount, token, locktime: 0, since: 0 }, trial);
    // More than it sends, so that a fee on top of the amount shows too.
    const funded = await this.#balanceOverride(token, trial, 2n * amount);
    const escrow = getCreateAddress({ from: trial, nonce: 1n });
    const data = encodeDeployData({
      ...TOKEN_TRIAL,
      args: [token, amount, payee ?? from, escrow, creation],
    });
    const answer = await this.node.callAsIf({ from, data, gas: SIMULATION_GAS }, funded);
    const [verdict, gas] = decodeAbiParameters([{ type: 'uint8' }, { type: 'uint256' }], answer);
    if (verdict !== 0) throw refusal(token, FAULTS[verdict] ?? '');
    // USDT pays a blocked address, and then never lets the tokens go. Some tokens refuse to send nothing.
    const maySend = (holder: Address): Promise<boolean> =>
      canSend(this.node, token, holder, trial, 0n);
    if (payee && !(await maySend(payee)) && (await maySend(from)))
      throw refusal(token, 'It has blocked your address.');
    return gas;
  }

  /** Finds the slot that holds a balance, and makes sure that no other slot scales it. */
  async #balanceOverride(
    token: Address,
    holder: Address,
    balance: bigint,
  ): Promise<RpcStateOverride> {
    const question = balanceQuestion(token, holder);
    const slots = await this.node.slotsOf(question);
    if (slots.length > MAX_SLOTS) throw refusal(token, REBASES);
    const balanceIf = async (...changes: Change[]): Promise<bigint | undefined> =>
      wordOf(await this.node.callAsIf(question, overrideOf(changes)).catch(noAnswer));
    const answers = await Promise.all(slots.map((slot) => balanceIf([slot, balance])));
    const own = slots[answers.indexOf(balance)];
    if (!own) throw refusal(token, REBASES);
    for (const slot of slots.filter((each) => each !== own)) {
      // This changes any factor, but no flag that is packed above an address. A proxy then gives no answer.
      const changed = BigInt.asUintN(256, 2n * (await this.node.storage(slot)) + 2n ** 64n);
      if (((await balanceIf([own, balance], [slot, changed])) ?? balance) !== balance)
        throw refusal(token, REBASES);
    }
    return overrideOf([[own, balance]]);
  }
}

type Change = [Slot, bigint];

function overrideOf(changes: readonly Change[]): RpcStateOverride {
  const override: RpcStateOverride = {};
  for (const [{ address, key }, value] of changes) {
    const stateDiff = { ...override[address]?.stateDiff, [key]: numberToHex(value, { size: 32 }) };
    override[address] = { stateDiff };
  }
  return override;
}

function refusal(token: Address, reason: string): Error {
  return unsafe(`The token ${token} cannot be swapped safely. ${reason}`);
}
