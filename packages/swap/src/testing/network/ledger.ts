// The node of a test chain: its blocks and its mempool.

import { failure } from '../../common/errors.js';
import { subjectOf, type Entry } from './entry.js';
import { State, type Placed } from './state.js';

export class Ledger {
  height = 0;
  /** Of the newest block, in Unix seconds. */
  time: number;
  /** Counts the transactions that it has taken. */
  activity = 0;
  readonly paused = new Set<string>();
  #mined: Placed[] = [];
  #mempool: Entry[] = [];
  #confirmed = new State();
  #pending: State | undefined;

  /** A transaction that pays less than `fee` is taken, but not mined. */
  constructor(
    public fee: bigint,
    private readonly now: () => number,
    private readonly onChange: () => void,
  ) {
    this.time = now();
  }

  get confirmed(): State {
    return this.#confirmed;
  }

  /** As it would be with the whole mempool mined. */
  get pending(): State {
    return (this.#pending ??= this.#replay(this.#mempool));
  }

  depthOf({ height }: Placed): number {
    return Math.max(0, this.height - height + 1);
  }

  knows(id: string): boolean {
    return [...this.#mempool, ...this.#mined.map(({ entry }) => entry)].some(
      (entry) => entry.id === id,
    );
  }

  /** Whether another block would confirm something, or bring it nearer to that depth. */
  wantsBlock(confirmations: number): boolean {
    const newest = this.#mined.at(-1);
    if (newest?.height && this.depthOf(newest) < confirmations) return true;
    if (this.#mempool.length === 0) return false;
    const state = this.#replay([]);
    return this.#mempool.some((entry) => this.#isWelcome(entry) && this.#fits(state, entry));
  }

  /** Puts new coins in the first block, where no reorganisation reaches. */
  credit(entry: Entry): void {
    this.#mined.unshift({ entry, height: 0 });
    this.#confirmed.apply(entry, 0, this.time);
    this.#changed();
  }

  /** Throws as a node would. */
  submit(entry: Entry): void {
    if (this.#isFrozen(entry)) throw failure('The token is paused.');
    const rival = this.#mempool.find((each) => subjectOf(each) === subjectOf(entry));
    if (rival && BigInt(rival.fee) >= BigInt(entry.fee))
      throw failure('A pending transaction pays as much or more.');
    const others = this.#mempool.filter((each) => each !== rival);
    const state = rival ? this.#replay(others) : this.pending;
    state.apply(entry, Infinity, this.time);
    [this.#mempool, this.#pending] = [[...others, entry], state];
    this.activity++;
    this.onChange();
  }

  mine(blocks: number): void {
    const height = this.height + 1;
    this.#mempool = this.#mempool.filter((entry) => {
      if (!this.#isWelcome(entry) || !this.#fits(this.#confirmed, entry, height)) return true;
      this.#mined.push({ entry, height });
      return false;
    });
    [this.height, this.time] = [this.height + blocks, this.now()];
    this.#changed();
  }

  /** Puts as many empty blocks in the place of the newest. */
  reorganise(depth: number, keepTransactions: boolean): void {
    const isUndone = ({ height }: Placed): boolean => height > this.height - depth;
    const undone = this.#mined.filter(isUndone).map(({ entry }) => entry);
    this.#mined = this.#mined.filter((each) => !isUndone(each));
    this.#confirmed = this.#replay([]);
    const state = this.#replay([]);
    this.#mempool = [...(keepTransactions ? undone : []), ...this.#mempool].filter((entry) =>
      this.#fits(state, entry),
    );
    this.#changed();
  }

  #isWelcome(entry: Entry): boolean {
    return !this.#isFrozen(entry) && (entry.kind === 'pay' || BigInt(entry.fee) >= this.fee);
  }

  #isFrozen(entry: Entry): boolean {
    if (entry.kind === 'sweep' || entry.kind === 'advance') return false;
    return this.paused.has((entry.kind === 'pay' ? entry.token : entry.script.token) ?? '');
  }

  /** Applies it if it can. */
  #fits(state: State, entry: Entry, height = Infinity): boolean {
    try {
      state.apply(entry, height, this.time);
      return true;
    } catch {
      return false;
    }
  }

  #replay(mempool: readonly Entry[]): State {
    const state = new State();
    for (const { entry, height } of this.#mined) state.apply(entry, height, this.time);
    for (const entry of mempool) this.#fits(state, entry);
    return state;
  }

  #changed(): void {
    this.#pending = undefined;
    this.onChange();
  }
}
