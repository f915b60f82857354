import { QuorateError } from '@quorate/sdk/internal/runtime';

/**
 * Lets out the results of OT checks in the order in which the checks began, and none after a
 * peer's first failure. Threads check in parallel, and each verdict answers a guess at our OT
 * secret: without this, N guesses at once would get N answers.
 */
export class Verdicts {
  readonly #latest = new Map<number, Promise<unknown>>();
  readonly #convicted = new Set<number>();

  /** `convict` makes the ban durable. Nothing that follows from the verdict leaves before that. */
  constructor(private readonly convict: (peer: number, verdict: QuorateError) => Promise<void>) {}

  /** `check` must have been started in this turn of the event loop. `discard` gets a withheld result. */
  inOrder<T>(
    peers: readonly number[],
    check: Promise<T>,
    discard: (result: T) => void,
  ): Promise<T> {
    const earlier = peers.map((peer) => this.#latest.get(peer) ?? Promise.resolve());
    const released = Promise.allSettled([check, ...earlier]).then(async () => {
      const issuer = peers.find((peer) => this.#convicted.has(peer));
      if (issuer !== undefined) {
        check.then(discard, () => undefined);
        throw new QuorateError('banned', `issuer ${issuer} is banned.`, { issuer });
      }
      try {
        return await check;
      } catch (error) {
        if (
          error instanceof QuorateError &&
          error.code === 'banned' &&
          error.issuer !== undefined
        ) {
          this.#convicted.add(error.issuer);
          await this.convict(error.issuer, error);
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
