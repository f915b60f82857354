// A node's orders in memory, and their merging with a peer's. Merging is set union.

import { createHash } from 'node:crypto';

import type { SignedOrder } from '@quorate/sdk/internal/boundary';
import { fromBase64Url, fromHex, QuorateError, toBase64Url } from '@quorate/sdk/internal/runtime';
import pLimit from 'p-limit';

import type { NodeContext } from '../context.js';
import { hasCode } from '../errors.js';
import type { Channel } from '../mesh/channel.js';
import {
  addOrders,
  decodeOrder,
  nameOfOrder,
  ordersAfter,
  ordersNamed,
} from '../store/revocations.js';
import type { StoredOrder } from '../store/types.js';
import { MAX_DIGESTS, PAGE, type Answer, type Question, type RevocationRpc } from './messages.js';

const LOAD_PAGE = 1000;
const ANSWER_TIMEOUT = 30_000;

export type Order = Omit<StoredOrder, 'signed' | 'time'>;

type MergeQuestion = Exclude<Question, { type: 'sign' }>;

/** The orders that have one end, and so most often were signed on one day. */
interface Group {
  names: Set<string>;
  /** Kept until the next order comes. */
  summary?: { sorted: string[]; digest: string } | undefined;
}

export class Orders {
  /** As this node stored them. It only grows. */
  readonly all: Order[] = [];
  readonly #groups = new Map<number, Group>();
  readonly #loads = pLimit(1);
  /** The load that has yet to begin, which all callers share. */
  #nextLoad: Promise<void> | undefined;
  readonly #answering = new WeakSet<Channel>();

  /** `committee` is the BBS key, in hex. */
  constructor(
    private readonly node: Pick<NodeContext, 'store' | 'firstThread'>,
    private readonly committee: string,
  ) {}

  get ends(): number[] {
    return [...this.#groups.keys()];
  }

  /** Resolves once `all` has every order that was stored before this call. */
  load(): Promise<void> {
    return (this.#nextLoad ??= this.#loads(async () => {
      this.#nextLoad = undefined;
      for (let count = LOAD_PAGE; count === LOAD_PAGE;) {
        const last = this.all.at(-1)?.id ?? 0;
        const page = await this.node.store.read((sql) => ordersAfter(sql, last, LOAD_PAGE));
        for (const { id, name, account, generation, bar, end } of page) {
          this.all.push({ id, name, account, generation, bar, end });
          const names = this.#groups.get(end)?.names ?? new Set();
          this.#groups.set(end, { names: names.add(name) });
        }
        count = page.length;
      }
    }));
  }

  /** Checks and stores those that are new, and gives the names of all. A false one is `misbehaviour`. */
  async add(texts: readonly string[]): Promise<string[]> {
    const { store, firstThread } = this.node;
    const orders = texts.map(readOrder);
    const fresh = orders.filter(
      ({ decoded, name }) => !this.#groups.get(decoded.order.end)?.names.has(name),
    );
    if (fresh.length > 0) {
      const decoded = fresh.map((each) => each.decoded);
      await firstThread.call('ordersCheck', fromHex(this.committee), decoded).catch(refuse);
      const signed = fresh.map((each) => each.signed);
      await store.write((sql) => addOrders(sql, signed));
      await this.load();
    }
    return orders.map(({ name }) => name);
  }

  /** With their signatures, by name. */
  async signed(names: readonly string[]): Promise<string[]> {
    const found = await this.node.store.read((sql) => ordersNamed(sql, names));
    return found
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map(({ signed }) => toBase64Url(signed));
  }

  /** A merge asks one question at a time, so a second gets no answer. */
  async answer(
    question: MergeQuestion,
    channel: Channel,
  ): Promise<Answer<MergeQuestion> | undefined> {
    if (this.#answering.has(channel)) return undefined;
    this.#answering.add(channel);
    return this.#answer(question).finally(() => this.#answering.delete(channel));
  }

  async #answer(question: MergeQuestion): Promise<Answer<MergeQuestion>> {
    await this.load();
    if (question.type === 'orders') {
      const names = this.#summary(question.end)?.sorted ?? [];
      const start = indexAfter(names, question.after);
      return this.signed(names.slice(start, start + PAGE));
    }
    const ends = this.ends.filter((end) => end > question.after).sort((a, b) => a - b);
    return ends
      .slice(0, MAX_DIGESTS)
      .map((end) => ({ end, digest: this.#summary(end)?.digest ?? '' }));
  }

  /** Copies the orders that a peer has. Each page must bring later ones that are signed, so it ends. */
  async pull(peers: RevocationRpc, channel: Channel, signal: AbortSignal): Promise<void> {
    const ask = async <Q extends Question>(question: Q): Promise<Answer<Q>> => {
      signal.throwIfAborted();
      const answer = await peers.ask(channel, question, ANSWER_TIMEOUT);
      if (answer) return answer;
      throw new QuorateError('unreachable', 'The peer did not give its revocation orders.');
    };
    await this.load();
    for (let after = 0, count = MAX_DIGESTS; count === MAX_DIGESTS;) {
      const page = await ask({ type: 'digests', after });
      for (const { end, digest } of page) {
        if (end <= after) throw falseOrder();
        after = end;
        if (this.#summary(end)?.digest !== digest) await this.#pullGroup(ask, end);
      }
      count = page.length;
    }
  }

  async #pullGroup(
    ask: (question: Extract<Question, { type: 'orders' }>) => Promise<string[]>,
    end: number,
  ): Promise<void> {
    let after = '';
    for (let count = PAGE; count === PAGE;) {
      const names = await this.add(await ask({ type: 'orders', end, after }));
      for (const name of names) {
        if (name <= after || !this.#groups.get(end)?.names.has(name)) throw falseOrder();
        after = name;
      }
      count = names.length;
    }
    if (after === '') throw falseOrder();
  }

  #summary(end: number): Group['summary'] {
    const group = this.#groups.get(end);
    if (!group || group.summary) return group?.summary;
    const sorted = [...group.names].sort();
    const digest = createHash('sha256').update(sorted.join('')).digest('hex');
    return (group.summary = { sorted, digest });
  }
}

function indexAfter(sorted: readonly string[], name: string): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as string) > name) high = middle;
    else low = middle + 1;
  }
  return low;
}

function readOrder(text: string): { signed: Uint8Array; decoded: SignedOrder; name: string } {
  try {
    const signed = fromBase64Url(text);
    const decoded = decodeOrder(signed);
    return { signed, decoded, name: nameOfOrder(decoded) };
  } catch {
    throw falseOrder();
  }
}

function refuse(error: unknown): never {
  throw hasCode(error, 'invalid-request') ? falseOrder() : error;
}

function falseOrder(): QuorateError {
  return new QuorateError('misbehaviour', 'The peer sent a false revocation order.');
}
