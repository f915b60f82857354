import { randomBytes } from 'node:crypto';

import { LEASE_BYTES, readStep } from '@quorate/sdk/internal/protocol';
import { concat, QuorateError, Reader, toHex } from '@quorate/sdk/internal/runtime';

import type { Hand } from '../threads/crew.js';
import { release } from '../threads/thread.js';
import { signIn } from './decide.js';
import type { SigningParts } from './service.js';
import type { LentGreeting } from './session.js';
import { unlessAborted } from './waiting.js';
import { Turns } from './workload.js';

/** All the greetings that strangers can ever have made, since theirs come back. */
const MAX_GREETINGS = 256;
/** As many as the SDK has requests in flight. */
const MAX_PER_SOCKET = 32;
/** A token at its limit, after its length. */
const MAX_OFFER_BYTES = 4 + 2 ** 14;

interface Greeting {
  hand: Hand;
  handle: number;
  message: Uint8Array;
}

interface Lease {
  greeting: Greeting;
  /** Stands for the socket, and aborts when that closes. */
  holder: AbortSignal;
}

/**
 * Lends out the signer's halves of base OTs, for requests that keep e secret.
 *
 * A lease serves one request, whatever its outcome. A greeting takes milliseconds to make, so one
 * whose request never got past the policy is lent again: nothing has then touched its secret.
 */
export class Greetings {
  readonly #idle: Greeting[] = [];
  /** Oldest first. */
  readonly #leases = new Map<string, Lease>();
  readonly #holders = new WeakSet<AbortSignal>();
  /** Those that are made and not yet spent. */
  readonly #live = new Set<Greeting>();
  #closed = false;
  #lastInLine: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: SigningParts) {}

  /** Gives a new lease's number, then its greeting. */
  async offer(
    request: Uint8Array,
    patience: number,
    holder: AbortSignal,
    gone: AbortSignal,
  ): Promise<Uint8Array> {
    const { rules, issuer, crew, workload, onFailure } = this.parts;
    try {
      const token = Reader.whole(request, (reader) => reader.text());
      if (request.length > MAX_OFFER_BYTES)
        throw new QuorateError('limit-exceeded', 'the token is too long.');
      // It queues as the session that it leads to, so a wallet hears `busy` before its costly part.
      const turns = new Turns(workload, crew.leastBusy().queue, performance.now() + patience);
      await unlessAborted(gone, () => signIn(rules.policy, token || undefined, issuer));
      await turns.next(gone);
      // One at a time, so that a burst of them holds up nothing else.
      const lent = this.#lastInLine
        .then(() => new Promise(setImmediate))
        .then(() => gone.throwIfAborted())
        .then(() => this.#lend(holder));
      this.#lastInLine = lent.catch(() => undefined);
      return await lent;
    } catch (error) {
      onFailure(error);
      throw error;
    }
  }

  /** Ends the lease that a request starts with, and runs the rest of it with that greeting. */
  async redeem<T>(
    leased: Uint8Array,
    holder: AbortSignal,
    run: (request: Uint8Array, greeting: LentGreeting) => Promise<T>,
  ): Promise<T> {
    const number = toHex(leased.subarray(0, LEASE_BYTES));
    const lease = this.#leases.get(number);
    if (lease?.holder !== holder)
      throw new QuorateError(
        'expired',
        'the greeting is used or was taken back; ask for a new one.',
      );
    this.#leases.delete(number);
    const untouched = [lease.greeting];
    try {
      const take = (): number => {
        untouched.pop();
        this.#live.delete(lease.greeting);
        return lease.greeting.handle;
      };
      return await run(leased.subarray(LEASE_BYTES), { hand: lease.greeting.hand, take });
    } finally {
      this.#idle.push(...untouched);
    }
  }

  close(): void {
    this.#closed = true;
    for (const { hand, handle } of this.#live) release(hand.thread, handle);
  }

  async #lend(holder: AbortSignal): Promise<Uint8Array> {
    holder.throwIfAborted();
    const [number, greeting] = [randomBytes(LEASE_BYTES), await this.#obtain(holder)];
    if (this.#closed) this.close();
    if (holder.aborted) this.#idle.push(greeting);
    else this.#leases.set(toHex(number), { greeting, holder });
    return concat(number, greeting.message);
  }

  async #obtain(holder: AbortSignal): Promise<Greeting> {
    if (!this.#holders.has(holder)) {
      this.#holders.add(holder);
      holder.addEventListener('abort', () => this.#recall(this.#heldBy(holder)));
    }
    this.#recall(this.#heldBy(holder).slice(0, 1 - MAX_PER_SOCKET));
    if (this.#idle.length === 0 && this.#live.size >= MAX_GREETINGS)
      this.#recallFromLargestHolder();
    const idle = this.#idle.pop();
    if (idle) return idle;
    if (this.#live.size >= MAX_GREETINGS)
      throw new QuorateError('busy', 'it has no greeting to spare.');
    const hand = this.parts.crew.leastBusy();
    const { handle, messages } = readStep(await hand.thread.call('greetingNew', hand.signer));
    const greeting = { hand, handle, message: messages[0] as Uint8Array };
    this.#live.add(greeting);
    return greeting;
  }

  /** So that hoarding greetings costs the hoarder its own, and keeps nobody else from one. */
  #recallFromLargestHolder(): void {
    const holders = new Set([...this.#leases.values()].map(({ holder }) => holder));
    const [largest = []] = [...holders]
      .map((holder) => this.#heldBy(holder))
      .sort((a, b) => b.length - a.length);
    this.#recall(largest.slice(0, 1));
  }

  #heldBy(holder: AbortSignal): [string, Lease][] {
    return [...this.#leases].filter(([, lease]) => lease.holder === holder);
  }

  #recall(leases: readonly [string, Lease][]): void {
    for (const [number, { greeting }] of leases) {
      this.#leases.delete(number);
      this.#idle.push(greeting);
    }
  }
}
