// The balances of a test chain, and the rules by which a transaction changes them.

import { failure } from '../../common/errors.js';
import { addressOf, subjectOf, type Entry } from './entry.js';

/** `height` is infinite in the mempool. */
export interface Placed {
  entry: Entry;
  height: number;
}

export class State {
  /** By subject. */
  readonly #applied = new Map<string, Placed>();
  readonly #balances = new Map<string, bigint>();
  readonly #payments = new Map<string, Placed[]>();

  balance(address: string, token?: string): bigint {
    return this.#balances.get(`${address} ${token}`) ?? 0n;
  }

  paymentsTo(address: string, token?: string): readonly Placed[] {
    return this.#payments.get(`${address} ${token}`) ?? [];
  }

  find(subject: string): Placed | undefined {
    return this.#applied.get(subject);
  }

  /** How many sweeps that key has made. */
  nonce(key: string): number {
    let nonce = 0;
    while (this.#applied.has(`sweep ${key} ${nonce}`)) nonce++;
    return nonce;
  }

  /** Changes nothing if it throws. `time` is that of the block before. */
  apply(entry: Entry, height: number, time: number): void {
    if (this.#applied.has(subjectOf(entry))) throw failure(`The ${entry.kind} comes too late.`);
    const after = new Map<string, bigint>();
    for (const [address, token, change] of this.#changes(entry, time)) {
      const name = `${address} ${token}`;
      const held = after.get(name) ?? this.balance(address, token);
      if (held + change < 0n)
        throw failure(
          `${address} lacks ${-change - held} units of ${token ? `the token ${token}` : 'the coin, with fees'}.`,
        );
      after.set(name, held + change);
    }
    for (const [name, balance] of after) this.#balances.set(name, balance);
    const placed = { entry, height };
    this.#applied.set(subjectOf(entry), placed);
    if (entry.kind !== 'pay') return;
    const { to, token } = entry;
    this.#payments.set(`${to} ${token}`, [...this.paymentsTo(to, token), placed]);
  }

  #changes(entry: Entry, time: number): Change[] {
    const fee = BigInt(entry.fee);
    if (entry.kind === 'pay' || entry.kind === 'sweep') {
      const [from, token] =
        entry.kind === 'pay' ? [entry.from, entry.token] : [addressOf(entry.key)];
      const amount = BigInt(entry.amount);
      if (from === undefined) return [[entry.to, token, amount]];
      return [...move(from, entry.to, token, amount), [from, undefined, -fee]];
    }

    const { script, deposit } = entry;
    const [escrow, { token }] = [addressOf(script), script];
    const payment = this.paymentsTo(escrow, token).find((each) => each.entry.id === deposit)?.entry;
    if (payment?.kind !== 'pay' || this.find(`spend ${deposit}`))
      throw failure(`The escrow holds no unspent deposit ${deposit}.`);
    const [account, claimer] = [addressOf(script.account), addressOf(script.claimer)];
    const advance = BigInt(script.advance);
    if (entry.kind === 'advance') {
      const payer = token ? account : escrow;
      if (payment.amount !== script.amount) throw failure('Only the agreed amount has an advance.');
      // Beside a coin it pays its own fee, since the funder's account is empty.
      return [
        [payer, undefined, token ? -advance - fee : -advance],
        [claimer, undefined, token ? advance : advance - fee],
      ];
    }

    if (entry.kind === 'refund' && time < script.locktime)
      throw failure(`The time lock opens in ${script.locktime - time} s.`);
    const amount = BigInt(payment.amount);
    if (token) {
      const sender = entry.kind === 'claim' ? claimer : account;
      return [...move(escrow, entry.to, token, amount), [sender, undefined, -fee]];
    }
    const rest = amount - (this.find(`advance ${deposit}`) ? advance : 0n);
    if (rest < fee) throw failure('The deposit cannot pay the fee.');
    return [
      [escrow, undefined, -rest],
      [entry.to, undefined, rest - fee],
    ];
  }
}

type Change = [address: string, token: string | undefined, amount: bigint];

function move(from: string, to: string, token: string | undefined, amount: bigint): Change[] {
  return [
    [from, token, -amount],
    [to, token, amount],
  ];
}
