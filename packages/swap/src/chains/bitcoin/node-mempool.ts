// Follows a node's mempool. A transaction is read once for all escrows, and forgotten when it leaves.

import { failure } from '../../common/errors.js';
import { describe, NOT_FOUND, type Rpc, type RpcTransaction } from './node-rpc.js';
import { movementsOf, type Movement } from './transaction.js';

const AT_ONCE = 100;
const ROUNDS = 3;
/** Listing a large mempool is costly, so a list serves this many milliseconds for each entry. */
const LIFE_PER_ENTRY = 0.1;
const MAX_LIFE = 10_000;

/** Serves one call at a time. */
export class Mempool {
  #known = new Map<string, Movement[]>();
  #byScript = new Map<string, Movement[]>();
  #freshUntil = 0;

  constructor(
    private readonly rpc: Rpc,
    private readonly leastDeposit: bigint,
  ) {}

  movementsOf(script: string): Movement[] {
    return this.#byScript.get(script) ?? [];
  }

  expire(): void {
    this.#freshUntil = 0;
  }

  /** What is read by the deadline is kept. */
  async update(deadline: number): Promise<void> {
    if (performance.now() < this.#freshUntil) return;
    // A transaction that leaves before it is read may have been replaced by one that is not listed.
    for (let round = 0; round < ROUNDS; round++) if (await this.#read(deadline)) break;
    this.#byScript = new Map();
    for (const movement of [...this.#known.values()].flat()) {
      const others = this.#byScript.get(movement.script);
      if (others) others.push(movement);
      else this.#byScript.set(movement.script, [movement]);
    }
    this.#freshUntil = performance.now() + Math.min(MAX_LIFE, LIFE_PER_ENTRY * this.#known.size);
  }

  /** Gives whether every listed transaction was still there. */
  async #read(deadline: number): Promise<boolean> {
    const [{ loaded }, ids] = await this.rpc.all<[{ loaded?: boolean }, string[]]>([
      ['getmempoolinfo'],
      ['getrawmempool'],
    ]);
    if (loaded === false)
      throw failure(`${this.rpc.name} is still loading its mempool. Wait for it.`);
    const listed = new Set(ids);
    for (const id of this.#known.keys()) if (!listed.has(id)) this.#known.delete(id);
    const unread = ids.filter((id) => !this.#known.has(id));
    for (let done = 0; done < unread.length; done += AT_ONCE) {
      if (performance.now() > deadline) {
        const left = unread.length - done;
        throw failure(
          `${this.rpc.name} has ${left} more pending transactions to be searched. This goes on by itself.`,
        );
      }
      const some = unread.slice(done, done + AT_ONCE);
      const answers = await this.rpc.batch<RpcTransaction>(
        some.map((id) => ['getrawtransaction', id, 1]),
      );
      for (const [k, answer] of answers.entries()) {
        if (answer.error?.code === NOT_FOUND) continue;
        const tx = describe(this.rpc.resultOf(answer));
        this.#known.set(some[k] as string, movementsOf(tx, this.leastDeposit));
      }
    }
    return this.#known.size === listed.size;
  }
}
