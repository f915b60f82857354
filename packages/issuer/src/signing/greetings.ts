import { randomBytes } from 'node:crypto';

import { concat, LEASE_BYTES, QuorateError, Reader, readStep, toHex } from '@quorate/sdk/internal';

import { signIn } from './decide.js';
import { unlessAborted, type SigningParts } from './service.js';

/** All the greetings that strangers can ever have made, since theirs come back. */
const MAX_GREETINGS = 256;
/** As many as the SDK has requests in flight. */
const MAX_PER_SOCKET = 32;
/** A token at its limit, after its length. */
const MAX_OFFER_BYTES = 4 + 2 ** 14;

interface Greeting {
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
  #made = 0;
  #lastInLine: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: SigningParts) {}

  /** Gives a new lease's number, then its greeting. */
  async offer(request: Uint8Array, gone: AbortSignal): Promise<Uint8Array> {
    const { rules, issuer, onFailure } = this.parts;
    try {
      const token = Reader.whole(request, (reader) => reader.text());
      if (request.length > MAX_OFFER_BYTES)
        throw new QuorateError('limit-exceeded', 'the token is too long.');
      await unlessAborted(gone, () => signIn(rules.policy, token || undefined, issuer));
      // One per turn of the event loop, so that a burst of them holds up nothing else.
      await (this.#lastInLine = this.#lastInLine.then(() => new Promise(setImmediate)));
      gone.throwIfAborted();
      const [number, greeting] = [randomBytes(LEASE_BYTES), this.#obtain(gone)];
      this.#leases.set(toHex(number), { greeting, holder: gone });
      return concat(number, greeting.message);
    } catch (error) {
      onFailure(error);
      throw error;
    }
  }

  /** Ends the lease that a request starts with, and runs the rest of it with that greeting. */
  async redeem<T>(
    leased: Uint8Array,
    holder: AbortSignal,
    run: (request: Uint8Array, take: () => number) => Promise<T>,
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
      return await run(leased.subarray(LEASE_BYTES), () => {
        untouched.pop();
        this.#made--;
        return lease.greeting.handle;
      });
    } finally {
      this.#idle.push(...untouched);
    }
  }

  #obtain(holder: AbortSignal): Greeting {
    if (!this.#holders.has(holder)) {
      this.#holders.add(holder);
      holder.addEventListener('abort', () => this.#recall(this.#heldBy(holder)));
    }
    this.#recall(this.#heldBy(holder).slice(0, 1 - MAX_PER_SOCKET));
    if (this.#idle.length === 0 && this.#made >= MAX_GREETINGS) this.#recallFromLargestHolder();
    const idle = this.#idle.pop();
    if (idle) return idle;
    if (this.#made >= MAX_GREETINGS) throw new QuorateError('busy', 'it has no greeting to spare.');
    const { handle, messages } = readStep(this.parts.engine.call('greetingNew', this.parts.signer));
    this.#made++;
    return { handle, message: messages[0] as Uint8Array };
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
