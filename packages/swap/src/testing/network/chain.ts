// A test chain: its driver, and what a test can do to it.

import { expectFlag, expectOptions } from '@quorate/sdk/internal/runtime';

import type { Asset, Chain } from '../../chains/driver.js';
import { invalid } from '../../common/errors.js';
import { randomHex } from '../../protocol/keys.js';
import { expectAmount } from '../../protocol/offer.js';
import { driverOf, type Backend } from './driver.js';
import { newAddress, type Entry } from './entry.js';
import { Ledger } from './ledger.js';

const SYMBOL = /^\w{1,32}$/;
const MAX_DECIMALS = 30;

/** The options of `chain.addToken`. */
export interface TestTokenOptions {
  /** Letters and digits. */
  symbol: string;
  /** 8 unless given. */
  decimals?: number | undefined;
}

/** The options of `network.addChain`. The chain's id is `test:` and its symbol in lower case. */
export interface TestChainOptions extends TestTokenOptions {
  /** 2 unless given. */
  confirmations?: number | undefined;
  /** Of each transaction, in the smallest unit: 1,000 unless given. */
  fee?: bigint | undefined;
  /** Whether a funder can advance the fee of the claim, as on an EVM chain. Off unless given. */
  advances?: boolean | undefined;
  /** Whether blocks come by themselves. They do unless this is `false`. */
  autoMine?: boolean | undefined;
}

/** A chain in memory, for `Swaps.open`. It checks signatures, time locks and balances. */
export interface TestChain extends Chain {
  /** Its own coin. Add an `amount` to offer it. */
  readonly coin: Asset;
  /** Gives the new token. Add an `amount` to offer it. */
  addToken(options: TestTokenOptions): Asset & { token: string };
  /** One that has never been used. */
  newAddress(): string;
  /** What the blocks hold for an address, of the coin or of the token at that contract. */
  balance(address: string, token?: string): bigint;
  /** Puts a stranger's payment in the mempool. */
  pay(address: string, amount: bigint, token?: string): void;
  /** Mines one block unless told more. The first takes all that it can from the mempool. */
  mine(blocks?: number): void;
  /** Changes the option `autoMine`. */
  setAutoMine(autoMine: boolean): void;
  /** Empties the newest blocks. Their transactions return to the mempool, unless `keepTransactions` is `false`. */
  reorganise(depth: number, options?: { keepTransactions?: boolean | undefined }): void;
  /** A transaction of the engine that pays less waits until it is replaced. */
  setFee(fee: bigint): void;
  /** Nobody can move a paused token. */
  setPaused(token: string, paused: boolean): void;
  /** While the back end is down, every call of the driver fails. Blocks still come. */
  setUp(up: boolean): void;
}

/** A test chain as its network and its users see it. */
export class ChainHost {
  readonly chain: TestChain;
  readonly ledger: Ledger;
  autoMine: boolean;
  readonly #tokens: Backend['tokens'];

  /** `now` gives Unix seconds. */
  constructor(options: TestChainOptions, now: () => number, onChange: () => void) {
    const known = ['symbol', 'decimals', 'confirmations', 'fee', 'advances', 'autoMine'];
    const {
      confirmations = 2,
      fee = 1000n,
      advances,
      autoMine = true,
    } = expectOptions(options, 'options', known);
    const unit = expectUnit(options);
    const id = `test:${unit.symbol.toLowerCase()}`;
    const ledger = (this.ledger = new Ledger(expectAmount(fee, 'fee'), now, onChange));
    this.autoMine = expectFlag(autoMine, 'autoMine');
    const backend: Backend = {
      ...{ id, ...unit, ledger, tokens: new Map(), isUp: true },
      confirmations: expectWhole(confirmations, 'confirmations', 1, 1000),
      canAdvance: expectFlag(advances, 'advances'),
    };
    this.#tokens = backend.tokens;
    const changing =
      <Args extends unknown[]>(change: (...args: Args) => unknown) =>
      (...args: Args): void => {
        change(...args);
        onChange();
      };
    // Plain members, so that a test can spread the chain and replace some.
    this.chain = {
      ...driverOf(backend),
      coin: { chain: id, ...unit },
      newAddress,
      addToken(options) {
        const unit = expectUnit(expectOptions(options, 'options', ['symbol', 'decimals']));
        const asset = { chain: id, token: newAddress(), ...unit };
        backend.tokens.set(asset.token, asset);
        return { ...asset };
      },
      balance: (address, token) =>
        ledger.confirmed.balance(this.chain.checkAddress(address), this.#expectToken(token)),
      pay: (address, amount, token) =>
        ledger.submit(this.payment(undefined, address, amount, token)),
      mine: (blocks = 1) => ledger.mine(expectWhole(blocks, 'blocks', 1, 2 ** 32)),
      reorganise(depth, options = {}) {
        const { keepTransactions = true } = expectOptions(options, 'options', ['keepTransactions']);
        if (expectWhole(depth, 'depth', 1, 2 ** 32) > ledger.height)
          throw invalid(`${id} has only ${ledger.height} blocks to reorganise.`);
        ledger.reorganise(depth, expectFlag(keepTransactions, 'keepTransactions'));
      },
      setAutoMine: changing((autoMine) => (this.autoMine = expectFlag(autoMine, 'autoMine'))),
      setFee: changing((fee) => (ledger.fee = expectAmount(fee, 'fee'))),
      setPaused: changing((token, paused) => {
        const contract = this.#expectToken(token ?? '') as string;
        ledger.paused[expectFlag(paused, 'paused') ? 'add' : 'delete'](contract);
      }),
      setUp: changing((up) => (backend.isUp = expectFlag(up, 'up'))),
    };
  }

  payment(from: string | undefined, to: string, amount: bigint, token: string | undefined): Entry {
    return {
      kind: 'pay',
      id: randomHex(32),
      from,
      to: this.chain.checkAddress(to),
      token: this.#expectToken(token),
      amount: String(expectAmount(amount, 'amount')),
      fee: String(this.ledger.fee),
    };
  }

  #expectToken(token: string | undefined): string | undefined {
    if (token === undefined || this.#tokens.has(token)) return token;
    throw invalid(`token must be the token field of what addToken gave on ${this.chain.id}.`);
  }
}

function expectUnit({
  symbol,
  decimals = 8,
}: TestTokenOptions): Pick<Asset, 'symbol' | 'decimals'> {
  if (typeof symbol !== 'string' || !SYMBOL.test(symbol))
    throw invalid('symbol must be 1 to 32 letters or digits.');
  return { symbol, decimals: expectWhole(decimals, 'decimals', 0, MAX_DECIMALS) };
}

export function expectWhole(value: number, name: string, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw invalid(`${name} must be a whole number from ${least} to ${most}.`);
}
