// Computes the list that a node's orders give for a time.

import { setImmediate as nextTick } from 'node:timers/promises';

import type { Generation, ListFile } from '@quorate/sdk/internal/boundary';
import { fromHex, toHex } from '@quorate/sdk/internal/runtime';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';

import type { Thread } from '../threads/thread.js';
import type { Accounts } from './accounts.js';
import type { Order, Orders } from './orders.js';

/** Each change is a pass over the list, and building it anew costs about a hundred. */
const FEW_CHANGES = 64;
/** Orders whose handles are derived before the event loop gets its turn. */
const BATCH = 500;

export interface List {
  /** In hex. */
  digest: string;
  file: Uint8Array;
  /** In hex. */
  handles: ReadonlySet<string>;
  /** The id of the last order that went into it. */
  upTo: number;
}

/** The last generation that an order lists. `others` are the account's orders. */
function lastListed({ generation, bar }: Order, others: readonly Order[]): number {
  // The holder may have got cards after the reset, and before the bar was known.
  const hasRaced = bar && others.some((other) => !other.bar && other.generation === generation);
  return generation + Number(hasRaced);
}

export class Lists {
  latest: List | undefined;
  /** Around an order's end, heads are asked for on both sides of it. */
  readonly #recent = new LRUCache<string, List>({ max: 2 });
  readonly #byAccount = new Map<string, Order[]>();
  /** By handle: the latest end of an order that lists it. */
  readonly #ends = new Map<string, number>();
  #read = 0;
  readonly #turns = pLimit(1);

  constructor(
    private readonly orders: Orders,
    private readonly accounts: Pick<Accounts, 'handles'>,
    private readonly thread: Thread,
  ) {}

  /** From the orders that are loaded. `time` is in Unix seconds. */
  at(time: number): Promise<List> {
    return this.#turns(async () => {
      while (this.#read < this.orders.all.length) await this.#readBatch();
      const upTo = this.orders.all[this.#read - 1]?.id ?? 0;
      const key = `${upTo} ${this.orders.ends.filter((end) => end <= time).length}`;
      const known = this.#recent.get(key);
      if (known) return (this.latest = known);
      const handles = new Set<string>();
      for (const [handle, end] of this.#ends) if (end > time) handles.add(handle);
      const { file, digest } = await this.#fileOf(handles);
      this.latest = { digest: toHex(digest), file, handles, upTo };
      this.#recent.set(key, this.latest);
      return this.latest;
    });
  }

  async #readBatch(): Promise<void> {
    const batch = this.orders.all.slice(this.#read, this.#read + BATCH);
    for (const order of batch)
      this.#byAccount.set(order.account, [...(this.#byAccount.get(order.account) ?? []), order]);
    const listed = [...new Set(batch.map(({ account }) => account))].flatMap((account) =>
      listingsOf(account, this.#byAccount.get(account) ?? []),
    );
    for (const [k, handle] of this.accounts.handles(listed).entries())
      this.#ends.set(toHex(handle), listed[k]?.end ?? 0);
    this.#read += batch.length;
    await nextTick();
  }

  #fileOf(handles: ReadonlySet<string>): Promise<ListFile> {
    const { latest, thread } = this;
    const bytes = (all: Iterable<string>, but?: ReadonlySet<string>): Uint8Array[] =>
      [...all].filter((handle) => !but?.has(handle)).map((handle) => fromHex(handle));
    if (latest) {
      const [added, removed] = [bytes(handles, latest.handles), bytes(latest.handles, handles)];
      if (added.length + removed.length <= FEW_CHANGES)
        return thread.call('listChange', latest.file, added, removed);
    }
    return thread.call('listBuild', bytes(handles));
  }
}

/** Until when each generation of an account is listed. */
function listingsOf(account: string, orders: readonly Order[]): (Generation & { end: number })[] {
  const ends: number[] = [];
  for (const order of orders) {
    const last = lastListed(order, orders);
    ends[last] = Math.max(ends[last] ?? 0, order.end);
  }
  // An order lists all earlier generations too.
  for (let generation = ends.length - 2; generation >= 0; generation--)
    ends[generation] = Math.max(ends[generation] ?? 0, ends[generation + 1] as number);
  return ends.map((end, generation) => ({ account, generation, end }));
}
