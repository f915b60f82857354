// Makes a quota the committee's, although any t members can sign. docs/security.md has the argument.

import { setTimeout as sleep } from 'node:timers/promises';

import { QuorateError } from '@quorate/sdk/internal/runtime';
import { LRUCache } from 'lru-cache';

import { BusyError } from '../errors.js';
import { endOfCharge, keysOf } from '../store/charges.js';
import { copyCharges, countCharges, readMeter, unknownTickets } from '../store/meters.js';
import type { Store } from '../store/store.js';
import type { Charge, Debit } from '../store/types.js';
import { agreedBy, type Report } from './agreement.js';
import { MAX_ENTRIES, type Answer, type Question, type RecordsRpc } from './messages.js';
import type { Pending } from './pending.js';

/** How many of a meter's newest charges every request asks for. Older ones come as notices. */
const RECENT = 64;
/** How far back a member that may have missed notices asks, at most. */
const MAX_HISTORY = 16_384;
const MAX_COMPLETE = 10_000;
/** Notices from one member that still wait for those of the other signers. */
const MAX_UNCONFIRMED = 4096;
const RECOUNT_AFTER = 50;
const SLOW_PEER_WAIT = 1_000;

const keyOf = ({ meter, ticket }: Debit): string => `${meter} ${ticket}`;

/** Takes the t-th latest times, so that fewer than t can neither prolong a charge nor end one that t hold. */
export function agreedDebits(reports: readonly Report<Debit>[], threshold: number): Debit[] {
  const agreed = (times: number[]): number => times.sort((a, b) => b - a)[threshold - 1] as number;
  return agreedBy(reports, keyOf, threshold).map((same) => ({
    ...same[0],
    time: Math.min(Date.now(), agreed(same.map(({ time }) => time))),
    expires: agreed(same.map(({ expires }) => expires)),
  }));
}

interface OpenRequests {
  /** Some may be charged by now. */
  inProgress: string[];
  /** Those that t members would report, if the linked members that gave no answer were among them. */
  unsure: string[];
}

function slowPeers(): BusyError {
  return new BusyError("it is waiting for the other issuers' counts.", () => SLOW_PEER_WAIT);
}

export class Usage {
  readonly #unconfirmed = new Map<number, LRUCache<string, Debit>>();
  /** The long meters that have been read in full since a link last opened. */
  #complete = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly peers: RecordsRpc,
    private readonly pending: Pending,
    private readonly threshold: number,
  ) {}

  /** Shows the request to members who count, until the function that this gives is called. */
  async begin(charge: Charge): Promise<(() => void) | undefined> {
    if (!charge.quota) return undefined;
    const { meter, ticket } = keysOf(charge);
    return this.pending.add(meter, ticket);
  }

  /**
   * Learns the other members' charges, and waits while requests in progress could take what is left.
   * Of those, the lowest tickets go on. Call it only when every signer has called `begin`.
   */
  async count(charge: Charge, signal: AbortSignal): Promise<void> {
    if (!charge.quota) return;
    const { limit, period = Infinity } = charge.quota;
    const { meter, ticket } = keysOf(charge);
    for (;;) {
      const { inProgress, unsure } = await this.#findOpenRequests(meter, limit);
      const others = [...new Set([...inProgress, ...unsure])].filter((each) => each !== ticket);
      if (others.length === 0) return;
      const since = Math.max(0, Date.now() - period * 1000);
      const { used, unknown } = await this.store.read((sql) =>
        countCharges(sql, meter, since, [ticket, ...others]),
      );
      const [room, possible] = [limit - used, unknown.filter((each) => each !== ticket)];
      // The store has the last word on a repeat, and on a quota that is used up.
      if (!unknown.includes(ticket) || room <= 0 || possible.length < room) return;
      const rivals = possible.filter((each) => inProgress.includes(each));
      if (rivals.length < room) throw slowPeers();
      if (rivals.filter((each) => each < ticket).length >= room) {
        const reason = "This account's other requests in progress use up its quota.";
        throw new QuorateError('refused', reason);
      }
      await sleep(RECOUNT_AFTER);
      signal.throwIfAborted();
    }
  }

  /** Tells the members that did not sign. */
  announce(charge: Charge): void {
    if (!charge.quota) return;
    const time = Date.now();
    const debit = { ...keysOf(charge), time, expires: endOfCharge(time, charge.quota.period) };
    for (const channel of this.peers.channels) {
      if (!charge.signers.includes(channel.peer))
        this.peers.notify(channel, { type: 'charged', debit });
    }
  }

  async onCharged(peer: number, debit: Debit): Promise<void> {
    const key = keyOf(debit);
    const told =
      this.#unconfirmed.get(peer) ?? new LRUCache<string, Debit>({ max: MAX_UNCONFIRMED });
    this.#unconfirmed.set(peer, told.set(key, debit));
    const reports = [...this.#unconfirmed].flatMap(([member, debits]): Report<Debit>[] => {
      const each = debits.peek(key);
      return each ? [[member, each]] : [];
    });
    if (reports.length < this.threshold) return;
    for (const debits of this.#unconfirmed.values()) debits.delete(key);
    await this.#copy(reports);
  }

  /** Call it when a link opens, since that member's notices were lost while it was down. */
  recount(): void {
    this.#complete = new Set();
  }

  async answerMeter({
    meter,
    skip,
  }: Extract<Question, { type: 'meter' }>): Promise<Answer<{ type: 'meter' }>> {
    // In this order, since a request stops being pending only once it is charged.
    const pending = await this.#ownTickets(meter);
    const length = skip === 0 ? RECENT : MAX_ENTRIES;
    const charged = await this.store.read((sql) =>
      readMeter(sql, meter, length, Math.min(skip, MAX_HISTORY)),
    );
    return { pending, charged };
  }

  async #ownTickets(meter: string): Promise<string[]> {
    return [...new Set(await this.pending.tickets(meter))].slice(0, MAX_ENTRIES);
  }

  async #findOpenRequests(meter: string, limit: number): Promise<OpenRequests> {
    const own = await this.#ownTickets(meter);
    const heard = await this.peers.askAll({ type: 'meter', meter, skip: 0 });
    const missing = this.peers.countMissing(heard);
    if (missing >= this.threshold) throw slowPeers();
    const charged = debitsIn(heard, meter);
    await this.#copy(charged);
    if (heard.some(([, answer]) => answer.charged.length >= RECENT))
      await this.#copyHistory(meter, limit, charged);

    const pending = heard.flatMap(([peer, answer]) =>
      answer.pending.map((ticket) => [peer, ticket] as const),
    );
    const all = [...pending, ...charged.map(([peer, { ticket }]) => [peer, ticket] as const)];
    const vouchedBy = (needed: number): string[] =>
      agreedBy(all, (ticket) => ticket, needed).map(([ticket]) => ticket);
    const open = new Set(pending.map(([, ticket]) => ticket));
    return {
      inProgress: [...own, ...vouchedBy(this.threshold).filter((ticket) => open.has(ticket))],
      unsure: missing > 0 ? vouchedBy(this.threshold - missing) : [],
    };
  }

  async #copyHistory(meter: string, limit: number, recent: Report<Debit>[]): Promise<void> {
    const complete = this.#complete;
    if (complete.has(meter)) return;
    const reports = [...recent];
    let isWhole = true;
    for (let skip = RECENT; skip < Math.min(limit, MAX_HISTORY); skip += MAX_ENTRIES) {
      const heard = await this.peers.askAll({ type: 'meter', meter, skip });
      isWhole &&= this.peers.countMissing(heard) === 0;
      reports.push(...debitsIn(heard, meter));
      if (heard.every(([, { charged }]) => charged.length < MAX_ENTRIES)) break;
    }
    await this.#copy(reports);
    if (complete.size >= MAX_COMPLETE) complete.clear();
    if (isWhole) complete.add(meter);
  }

  async #copy(reports: readonly Report<Debit>[]): Promise<void> {
    const agreed = agreedDebits(reports, this.threshold);
    for (let start = 0; start < agreed.length; start += MAX_ENTRIES) {
      const debits = agreed.slice(start, start + MAX_ENTRIES);
      const tickets = debits.map(({ ticket }) => ticket);
      // Most often there is nothing new, and then no need to wait for the disk.
      if ((await this.store.read((sql) => unknownTickets(sql, tickets))).length > 0)
        await this.store.write((sql) => copyCharges(sql, debits));
    }
  }
}

function debitsIn(
  heard: readonly Report<Answer<{ type: 'meter' }>>[],
  meter: string,
): Report<Debit>[] {
  return heard.flatMap(([peer, { charged }]) =>
    charged.map((debit): Report<Debit> => [peer, { ...debit, meter }]),
  );
}
