import { QuorateError } from '../errors.js';
import { attempt, noToken, type Job } from './attempt.js';
import { canvass, type Round } from './canvass.js';
import { Suspicion } from './choice.js';
import { Closing } from './closing.js';
import { Connection } from './connection.js';
import { encodeRoute, fetchTokens, type Token } from './options.js';
import { Search } from './search.js';
import { Slots } from './slots.js';

/** More requests than this wait their turn, so that a burst does not look like silent issuers. */
const MAX_RUNNING = 32;

/** Runs requests against a committee's issuers, and tries other signers when some fail. */
export class Quorum {
  readonly #connections: readonly Connection[];
  readonly #suspicion = new Suspicion();
  readonly #closed = new Closing();
  readonly #slots = new Slots(MAX_RUNNING);

  constructor(
    urls: readonly string[],
    private readonly threshold: number,
    committeeDigest: Uint8Array,
  ) {
    this.#connections = urls.map((url, index) => new Connection(index + 1, url, committeeDigest));
  }

  /** Resolves once enough issuers have greeted. */
  async connect(timeout: number): Promise<void> {
    await this.#search(timeout).next();
  }

  async run<T>(job: Job<T>): Promise<{ result: T; signers: number[] }> {
    const search = this.#search(job.timeout, [...new Set(job.required)]);
    const slot = await search.obtain(this.#slots.take(), stillQueued, (late) => late.release());
    try {
      return await this.#retry(job, search);
    } finally {
      slot.release();
    }
  }

  async #retry<T>(job: Job<T>, search: Search): Promise<{ result: T; signers: number[] }> {
    for (;;) {
      const connections = await search.next();
      const outcome = await attempt(job, connections, search, agreedTime(this.#connections));
      if (outcome) {
        const signers = connections.map(({ issuer }) => issuer);
        if (!job.once) this.#suspicion.clear(signers);
        return { ...outcome, signers };
      }
    }
  }

  /** Asks every issuer alone, until `needed` of them have agreed. */
  async canvass<T>(job: {
    timeout: number;
    needed: number;
    token: Token | undefined;
    begin(route: Uint8Array): Promise<Round<T>>;
  }): Promise<T> {
    const search = this.#search(job.timeout);
    const issuers = this.#connections.map(({ issuer }) => issuer);
    const tokens = await search.obtain(fetchTokens(issuers, job.token), noToken);
    const round = await job.begin(encodeRoute(issuers, agreedTime(this.#connections), tokens));
    try {
      this.#closed.throwIfClosed();
      return await canvass(this.#connections, round, job.needed, search.remaining());
    } catch (error) {
      this.#closed.throwIfClosed();
      throw error;
    } finally {
      await round.release();
    }
  }

  close(): void {
    this.#closed.close();
    for (const connection of this.#connections) connection.drop('closed', 'was disconnected');
  }

  #search(timeout: number, required: readonly number[] = []): Search {
    const { threshold } = this;
    return new Search(
      this.#connections,
      threshold,
      required,
      this.#suspicion,
      timeout,
      this.#closed,
    );
  }
}

function stillQueued(): QuorateError {
  return new QuorateError('busy', 'Earlier requests took all the time. Send fewer at once.');
}

/** The median of our clock and the issuers', so that a few wrong clocks do no harm. */
function agreedTime(connections: readonly Connection[]): number {
  const heard = connections.filter(({ ready }) => ready).map(({ clockOffset }) => clockOffset);
  const offsets = [0, ...heard].sort((a, b) => a - b);
  return Math.floor(Date.now() / 1000 + (offsets[offsets.length >> 1] ?? 0));
}
