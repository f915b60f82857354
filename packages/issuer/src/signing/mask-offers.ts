import { randomBytes } from 'node:crypto';
import { setImmediate as nextTick } from 'node:timers/promises';

import { MAX_TOKEN_BYTES } from '@quorate/sdk/internal/boundary';
import { LEASE_BYTES } from '@quorate/sdk/internal/protocol';
import { concat, QuorateError, Reader, toHex } from '@quorate/sdk/internal/runtime';
import pLimit from 'p-limit';

import { unlessAborted } from '../abort.js';
import type { ActiveRequest } from '../server/handler.js';
import type { ThreadSigner } from '../threads/signer-pool.js';
import { release } from '../threads/thread.js';
import type { SigningContext } from './context.js';
import { SessionSchedule } from './load-shedder.js';
import type { LeasedOffer } from './session.js';
import { signInFor } from './sign-in.js';

/** All the offers that strangers can ever have made, since theirs come back. */
const MAX_OFFERS = 256;
/** As many as the SDK has requests in flight. */
const MAX_PER_SOCKET = 32;
/** A token at its limit, after its length. */
const MAX_OFFER_BYTES = 4 + MAX_TOKEN_BYTES;

interface MaskOffer {
  worker: ThreadSigner;
  handle: number;
  message: Uint8Array;
}

interface Lease {
  offer: MaskOffer;
  /** Stands for the socket, and aborts when that closes. */
  socket: AbortSignal;
}

/**
 * Lends out the signer's halves of base OTs, for requests that keep e secret.
 *
 * A lease serves one request, whatever its outcome. An offer takes milliseconds to make, so one
 * whose request never got past the policy is lent again: nothing has then touched its secret.
 */
export class MaskOffers {
  readonly #idle: MaskOffer[] = [];
  /** Oldest first. */
  readonly #leases = new Map<string, Lease>();
  readonly #sockets = new WeakSet<AbortSignal>();
  /** Those that are made and not yet spent. */
  readonly #live = new Set<MaskOffer>();
  #closed = false;
  /** One at a time, so that a burst of them holds up nothing else. */
  readonly #queue = pLimit(1);

  constructor(private readonly context: SigningContext) {}

  /** Gives a new lease's number, then its offer. */
  async lease(frame: ActiveRequest, socket: AbortSignal): Promise<Uint8Array> {
    const { request, patience, abandoned } = frame;
    const { pool, shedder } = this.context;
    const token = Reader.whole(request, (reader) => reader.text());
    if (request.length > MAX_OFFER_BYTES)
      throw new QuorateError('limit-exceeded', 'the token is too long.');
    // It queues as the session that it leads to, so a wallet hears `busy` before its costly part.
    const schedule = new SessionSchedule(
      shedder,
      pool.leastBusy().queue,
      performance.now() + patience,
    );
    await unlessAborted(abandoned, () => signInFor(this.context, frame, token));
    await schedule.next(abandoned);
    return this.#queue(async () => {
      await nextTick();
      abandoned.throwIfAborted();
      return this.#lend(socket);
    });
  }

  /** Ends the lease that a request starts with, and runs the rest of it with that offer. */
  async redeem<T>(
    leased: Uint8Array,
    socket: AbortSignal,
    run: (request: Uint8Array, offer: LeasedOffer) => Promise<T>,
  ): Promise<T> {
    const number = toHex(leased.subarray(0, LEASE_BYTES));
    const lease = this.#leases.get(number);
    if (lease?.socket !== socket)
      throw new QuorateError('expired', 'the offer is used or was taken back; ask for a new one.');
    this.#leases.delete(number);
    const untouched = [lease.offer];
    try {
      const take = (): number => {
        untouched.pop();
        this.#live.delete(lease.offer);
        return lease.offer.handle;
      };
      return await run(leased.subarray(LEASE_BYTES), { worker: lease.offer.worker, take });
    } finally {
      this.#idle.push(...untouched);
    }
  }

  close(): void {
    this.#closed = true;
    for (const { worker, handle } of this.#live) release(worker.thread, handle);
  }

  async #lend(socket: AbortSignal): Promise<Uint8Array> {
    socket.throwIfAborted();
    const [number, offer] = [randomBytes(LEASE_BYTES), await this.#obtain(socket)];
    if (this.#closed) this.close();
    if (socket.aborted) this.#idle.push(offer);
    else this.#leases.set(toHex(number), { offer, socket });
    return concat(number, offer.message);
  }

  async #obtain(socket: AbortSignal): Promise<MaskOffer> {
    if (!this.#sockets.has(socket)) {
      this.#sockets.add(socket);
      socket.addEventListener('abort', () => this.#revoke(this.#heldBy(socket)));
    }
    this.#revoke(this.#heldBy(socket).slice(0, 1 - MAX_PER_SOCKET));
    if (this.#idle.length === 0 && this.#live.size >= MAX_OFFERS) this.#revokeFromLargest();
    const idle = this.#idle.pop();
    if (idle) return idle;
    if (this.#live.size >= MAX_OFFERS) throw new QuorateError('busy', 'it has no offer to spare.');
    const worker = this.context.pool.leastBusy();
    const { handle, offer: message } = await worker.thread.call('maskOfferNew', worker.signer);
    const offer = { worker, handle, message };
    this.#live.add(offer);
    return offer;
  }

  /** So that hoarding offers costs the hoarder its own, and keeps nobody else from one. */
  #revokeFromLargest(): void {
    const sockets = new Set([...this.#leases.values()].map(({ socket }) => socket));
    const [largest = []] = [...sockets]
      .map((socket) => this.#heldBy(socket))
      .sort((a, b) => b.length - a.length);
    this.#revoke(largest.slice(0, 1));
  }

  #heldBy(socket: AbortSignal): [string, Lease][] {
    return [...this.#leases].filter(([, lease]) => lease.socket === socket);
  }

  #revoke(leases: readonly [string, Lease][]): void {
    for (const [number, { offer }] of leases) {
      this.#leases.delete(number);
      this.#idle.push(offer);
    }
  }
}
