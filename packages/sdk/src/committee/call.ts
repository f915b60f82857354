import { throwIfAborted } from '../runtime/abort.js';
import { QuorateError } from '../runtime/errors.js';
import type { EpochFollower } from './follower.js';
import type { Issuers } from './issuers.js';
import { expectListener, expectTimeout, type RequestOptions, type Token } from './options.js';
import { Reporter } from './progress.js';

const LATE = Symbol();
const late = (): QuorateError =>
  new QuorateError('timeout', 'The request took longer than its time-out. Try again.');

/** One call of the app to a committee: its deadline, its signal, and the epoch that it works in. */
export class Call {
  readonly timeout: number;
  readonly signal: AbortSignal | undefined;
  readonly token: Token | undefined;
  /** What the token function has given, so that it is called once for each issuer. */
  readonly tokens = new Map<string, Promise<string>>();
  readonly #onProgress: RequestOptions['onProgress'];
  reporter: Reporter;
  issuers: Issuers;
  readonly #deadline: number;

  constructor(
    readonly follower: EpochFollower,
    { timeout, signal, token, onProgress }: RequestOptions,
  ) {
    this.timeout = expectTimeout(timeout);
    this.signal = signal;
    this.token = token;
    this.#onProgress = expectListener(onProgress, 'onProgress');
    this.reporter = new Reporter(onProgress);
    this.issuers = follower.issuers;
    // A little early, so that the error itself comes within the time-out.
    this.#deadline = performance.now() + this.timeout * 0.96;
  }

  /** Milliseconds until the deadline. */
  get remaining(): number {
    return this.#deadline - performance.now();
  }

  /** The part of `remaining` in which another attempt may begin. */
  get usable(): number {
    return this.remaining - this.timeout / 50;
  }

  /** Moves to the newest epoch, unless the call or the committee has ended. */
  enterNewestEpoch(): void {
    this.issuers = this.follower.issuers;
    this.throwIfInterrupted();
    this.reporter.end();
    this.reporter = new Reporter(this.#onProgress);
  }

  throwIfInterrupted(): void {
    throwIfAborted(this.signal);
    if (this.issuers.isRetired)
      throw new QuorateError('closed', 'The committee is closed. Connect again.');
  }

  throwIfLate(): void {
    if (this.usable <= 0) throw late();
  }

  /** Runs work that takes a signal, and aborts it at the deadline too. */
  async within<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const limit = new AbortController();
    const forward = (): void => limit.abort(this.signal?.reason);
    const timer = setTimeout(() => limit.abort(LATE), Math.max(0, this.remaining));
    this.signal?.addEventListener('abort', forward);
    if (this.signal?.aborted) forward();
    try {
      return await work(limit.signal);
    } catch (error) {
      throw (error as Error).cause === LATE ? late() : error;
    } finally {
      clearTimeout(timer);
      this.signal?.removeEventListener('abort', forward);
    }
  }

  /** Gives `undefined` if `limit` milliseconds pass first, the signal aborts or the epoch ends. */
  wait<T>(work: Promise<T>, limit = this.remaining): Promise<T | undefined> {
    const { signal, issuers } = this;
    return new Promise((resolve, reject) => {
      const end = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', end);
        issuers.listeners.delete(end);
        resolve(undefined);
      };
      const timer = setTimeout(end, Math.max(0, limit));
      signal?.addEventListener('abort', end);
      issuers.listeners.add(end);
      work.then(resolve, reject).finally(end);
      if (signal?.aborted || issuers.isRetired) end();
    });
  }
}
