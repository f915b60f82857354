// A chain in memory, with escrows that behave as Bitcoin's do. It checks signatures and time locks.

import { secp256k1 } from '@noble/curves/secp256k1.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { fromHex, toHex } from '@quorate/sdk/internal/runtime';

import type { Chain, Deposit, Escrow } from '../../src/chains/driver.js';

export const HOUR = 3_600_000;
export const AMOUNT = 1_000_000n;
export const DRIFT = 1.25;
const FREE = { fee: 0n, deposit: 0n, sending: 0n };

/** How one user's back end shows the chain. */
export interface View {
  /** Blocks that it is behind. It admits to more than one. */
  lag: number;
  hidesMempool: boolean;
  /** Makes it a node that has pruned every deposit. */
  gap?: Error;
  /** Sees each call, and may throw. */
  onCall(name: string, subject?: object): void;
  afterSend(transaction: object): void;
}

export const addressOf = ({ funder, claimer, locktime }: Escrow): string =>
  `${toHex(funder)} ${toHex(claimer)} ${locktime}`;

export const digestOf = (deposit: string): Uint8Array => sha256(new TextEncoder().encode(deposit));

export class MemoryChain {
  blocks = [[]];
  mempool = [];
  /** A spend that pays less waits. */
  fee = 1;
  /** Whether a claim has ever reached a node, which then knows y whatever became of it. */
  hasSeenClaim = false;
  #payments = 0;
  readonly #verified = new Set();

  constructor(readonly id: string) {}

  get height(): number {
    return this.blocks.length - 1;
  }

  pay(address: string, amount = AMOUNT): void {
    this.mempool.push({ kind: 'pay', id: `${this.id}/${++this.#payments}`, address, amount });
  }

  /** Throws as a node would. */
  submit(spend): void {
    const { kind, deposit, signature, fee, id } = spend;
    this.hasSeenClaim ||= kind === 'claim';
    const mined = this.blocks.flat();
    const payment = [...mined, ...this.mempool].find((each) => each.id === deposit);
    if (!payment || mined.some((each) => each.deposit === deposit)) throw new Error('no such coin');
    const [funder, , locktime] = payment.address.split(' ');
    if (kind === 'refund' && this.height < Number(locktime)) throw new Error('not final');
    if (kind === 'claim' && !this.#verified.has(signature + deposit)) {
      const options = { prehash: false };
      if (!secp256k1.verify(fromHex(signature), digestOf(deposit), fromHex(funder), options))
        throw new Error('wrong signature');
      this.#verified.add(signature + deposit);
    }
    const rival = this.mempool.find((each) => each.deposit === deposit);
    if (rival && rival.id !== id && rival.fee >= fee) throw new Error('insufficient fee');
    this.mempool = [...this.mempool.filter((each) => each !== rival), spend];
  }

  mine(count = 1): void {
    for (let k = 0; k < count; k++) {
      const waits = ({ kind, fee }) => kind !== 'pay' && fee < this.fee;
      this.blocks.push(this.mempool.filter((each) => !waits(each)));
      this.mempool = this.mempool.filter(waits);
    }
  }

  /** Replaces the newest block by an empty one. Its payments return to the mempool. */
  reorganise({ keepSpends }): void {
    const undone = this.blocks.splice(-1, 1, []).flat();
    this.mempool.unshift(...undone.filter(({ kind }) => kind === 'pay' || keepSpends));
  }

  forgetSpends(): void {
    this.mempool = this.mempool.filter(({ kind }) => kind === 'pay');
  }

  deposits(escrow: Escrow, { lag = 0, hidesMempool = false } = {}): Deposit[] {
    const tip = Math.max(0, this.height - lag);
    const seen = [
      ...this.blocks
        .slice(0, tip + 1)
        .flatMap((block, height) => block.map((each) => ({ ...each, depth: tip - height + 1 }))),
      ...(lag > 0 || hidesMempool ? [] : this.mempool).map((each) => ({ ...each, depth: 0 })),
    ];
    const address = addressOf(escrow);
    return seen
      .filter((each) => each.address === address)
      .map(({ id, amount, depth }) => {
        const spend = seen.find(({ deposit }) => deposit === id);
        const signature = spend?.signature && fromHex(spend.signature);
        return {
          id,
          amount,
          depth,
          spend: spend && { kind: spend.kind, depth: spend.depth, signature },
        };
      });
  }

  connect(view: View): Chain {
    const call =
      (name, work) =>
      async (...args) => {
        view.onCall(name, name === 'broadcast' ? JSON.parse(args[0].raw) : args[0]);
        return work(...args);
      };
    return {
      ...{ id: this.id, symbol: 'COIN', decimals: 6, mainnet: false, confirmations: 2 },
      ...{ pace: { block: 3600, tick: 3600, drift: DRIFT }, source: { kind: 'memory' } },
      queriesPerRequest: 1,
      checkAddress: (address) => address,
      canAdvance: false,
      readToken: () => Promise.reject(new Error('It has no tokens.')),
      checkToken: () => Promise.reject(new Error('It has no tokens.')),
      costs: async () => ({ funder: FREE, claimer: FREE, refund: 0n }),
      checkPayee: async () => undefined,
      digest: (_, { id }) => digestOf(id),
      minimum: call('minimum', () => BigInt(this.fee) * 1000n),
      tip: call('tip', () => ({ ticks: Math.max(0, this.height - view.lag), stale: view.lag > 1 })),
      deposits: call('deposits', (escrow) =>
        view.gap ? { found: [], gap: view.gap } : { found: this.deposits(escrow, view) },
      ),
      holdsCoins: call('holdsCoins', (queries) =>
        queries.map(
          ({ escrow, holder, except }) =>
            holder === 'funder' &&
            this.deposits(escrow, view).some(({ id, spend }) => id !== except && !spend?.depth),
        ),
      ),
      requiredPayment: call('requiredPayment', (escrow, step, deposits) =>
        step === 'lock' && !deposits.some(({ amount }) => amount === escrow.amount)
          ? { purpose: 'escrow', address: addressOf(escrow), amount: escrow.amount, uri: '' }
          : undefined,
      ),
      prepare: call('prepare', (_, intent, { previous }) => this.#prepare(intent, previous)),
      broadcast: call('broadcast', ({ raw }) => {
        try {
          this.submit(JSON.parse(raw));
        } finally {
          view.afterSend(JSON.parse(raw));
        }
      }),
    };
  }

  #prepare({ kind, deposit, signature, to }, previous) {
    if (!deposit || deposit.spend?.depth) return undefined;
    const rival = this.mempool.find((each) => each.deposit === deposit.id && each.kind !== kind);
    const fee = Math.max(this.fee, (rival?.fee ?? 0) + 1);
    if (previous?.fee >= fee) return previous;
    const id = `${kind} ${deposit.id} ${fee}`;
    const spend = {
      id,
      kind,
      deposit: deposit.id,
      fee,
      to,
      signature: signature && toHex(signature),
    };
    return { id, fee, raw: JSON.stringify(spend) };
  }
}
