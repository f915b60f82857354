import type { QuorateError } from '../runtime/errors.js';

/** For an issuer that names no wait. All are in milliseconds. */
const DEFAULT_WAIT = 1_000;
const SHORTEST_WAIT = 100;
const LONGEST_WAIT = 30_000;
/** Keeps wallets that were turned away together from coming back together. */
const JITTER = 0.25;
const TRIAL_SPACING = 2_000;

/** How long an issuer that said `busy` is left alone, by all calls of a committee. */
export class BackOff {
  /** The issuer's latest `busy`. */
  cause: QuorateError | undefined;
  #until = -Infinity;
  #nextTrial = -Infinity;
  /** Doubles with each wait in a row, in case an issuer keeps naming too short a one. */
  #shortest = SHORTEST_WAIT;

  /** Milliseconds until the issuer may be asked again. */
  get left(): number {
    return Math.max(0, Math.max(this.#until, this.#nextTrial) - performance.now());
  }

  begin(cause: QuorateError, wait = DEFAULT_WAIT): void {
    const length = Math.min(Math.max(wait, this.#shortest), LONGEST_WAIT);
    if (this.#until <= performance.now()) this.#shortest *= 2;
    this.#until = Math.max(this.#until, performance.now() + length * (1 + JITTER * Math.random()));
    this.cause = cause;
  }

  /** A call is about to ask. Until one finds room, the others hold back, since refusing costs too. */
  noteAttempt(): void {
    if (this.#shortest > SHORTEST_WAIT) this.#nextTrial = performance.now() + TRIAL_SPACING;
  }

  noteAnswer(): void {
    this.#nextTrial = -Infinity;
  }

  /** The issuer has had room for a request. */
  relax(): void {
    this.#shortest = SHORTEST_WAIT;
  }

  /** Another replica has its own load. */
  end(): void {
    this.#until = this.#nextTrial = -Infinity;
  }
}
