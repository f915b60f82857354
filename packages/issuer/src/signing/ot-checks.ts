import { QuorateError } from '@quorate/sdk/internal/runtime';

import { hasCode } from '../errors.js';

/**
 * Lets out the results of OT checks in the order in which the checks began, and none after a
 * peer's first failure. Threads check in parallel, and each result answers a guess at our OT
 * secret: without this, N guesses at once would get N answers.
 */
export class OtChecks {
  readonly #latest = new Map<number, Promise<unknown>>();
  readonly #banned = new Set<number>();

  /** `ban` makes the ban durable. Nothing that follows from the failure leaves before that. */
  constructor(private readonly ban: (peer: number, failure: QuorateError) => Promise<void>) {}

  /** `check` must have been started in this turn of the event loop. `discard` gets a withheld result. */
  inOrder<T>(
    peers: readonly number[],
    check: Promise<T>,
    discard: (result: T) => void,
  ): Promise<T> {
    const earlier = peers.map((peer) => this.#latest.get(peer) ?? Promise.resolve());
    const released = Promise.allSettled([check, ...earlier]).then(async () => {
      const issuer = peers.find((peer) => this.#banned.has(peer));
      if (issuer !== undefined) {
        check.then(discard, () => undefined);
        throw new QuorateError('banned', `issuer ${issuer} is banned.`, { issuer });
      }
      try {
        return await check;
      } catch (error) {
        if (hasCode(error, 'banned') && error.issuer !== undefined) {
          this.#banned.add(error.issuer);
          await this.ban(error.issuer, error);
        }
        throw error;
      }
    });
    const done = released.then(
      () => undefined,
      () => undefined,
    );
    for (const peer of peers) this.#latest.set(peer, done);
    return released;
  }
}
