import { QuorateError } from '../errors.js';
import { canvass, type Round } from './canvass.js';
import { Suspicion } from './choice.js';
import { Closing } from './closing.js';
import { Connection, type Answer } from './connection.js';
import { Search } from './search.js';
import { Slots } from './slots.js';

/** More requests than this wait their turn, so that a burst does not look like silent issuers. */
const MAX_RUNNING = 32;

/** One try at a request, with randomness that no other try shares. */
export interface Attempt<T> {
  /** The request for each signer. */
  requests: readonly Uint8Array[];
  /** Combines the replies. Throws `misbehaviour` if they are wrong. */
  finish(replies: readonly Uint8Array[]): Promise<T>;
  release(): Promise<void>;
}

export interface Job<T> {
  timeout: number;
  /** Issuers that must be among the signers. */
  required?: readonly number[];
  /** `now` is in Unix seconds, by the issuers' clocks. */
  begin(signers: readonly number[], now: number): Promise<Attempt<T>>;
}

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
    const slot = await search.obtain(this.#slots.take(), stillQueued);
    try {
      return await this.#retry(job, search);
    } finally {
      slot.release();
    }
  }

  async #retry<T>(job: Job<T>, search: Search): Promise<{ result: T; signers: number[] }> {
    for (;;) {
      const connections = await search.next();
      const signers = connections.map(({ issuer }) => issuer);
      const now = agreedTime(this.#connections);
      const attempt = await search.obtain(job.begin(signers, now), noToken);
      try {
        const answers = await askAll(connections, attempt.requests, search.allowance());
        const replies = answers.flatMap((answer) => ('reply' in answer ? [answer.reply] : []));
        if (replies.length < signers.length) {
          search.learnFromAnswers(connections, answers);
          continue;
        }
        try {
          const result = await attempt.finish(replies);
          this.#suspicion.clear(signers);
          return { result, signers };
        } catch (error) {
          search.learnFromResult(connections, error);
        }
      } finally {
        await attempt.release();
      }
    }
  }

  /** Asks every issuer alone, until `needed` of them have agreed. */
  async canvass<T>(job: {
    timeout: number;
    needed: number;
    begin(issuers: readonly number[], now: number): Promise<Round<T>>;
  }): Promise<T> {
    const search = this.#search(job.timeout);
    const issuers = this.#connections.map(({ issuer }) => issuer);
    const round = await search.obtain(job.begin(issuers, agreedTime(this.#connections)), noToken);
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

function noToken(): QuorateError {
  return new QuorateError('timeout', 'The token function did not finish within the time-out.');
}

/** Asks every signer, and stops waiting as soon as the attempt is lost for a known reason. */
function askAll(
  connections: readonly Connection[],
  requests: readonly Uint8Array[],
  allowance: number,
): Promise<Answer[]> {
  const patience = Math.floor(allowance * 0.85);
  let giveUp = (): void => undefined;
  const lost = new Promise<void>((resolve) => (giveUp = resolve));
  return Promise.all(
    connections.map(async (connection, index) => {
      const request = requests[index] ?? new Uint8Array();
      const answer = await connection.ask('request', request, patience, allowance - patience, lost);
      if (isConclusive(answer)) giveUp();
      return answer;
    }),
  );
}

function isConclusive(answer: Answer): boolean {
  // Others may time out in the same moment, and each of them should be named.
  if (answer instanceof QuorateError) return answer.code !== 'timeout';
  return answer.type === 'failure' && answer.blamed.length === 0 && answer.code !== 'not-enrolled';
}

/** The median of our clock and the issuers', so that a few wrong clocks do no harm. */
function agreedTime(connections: readonly Connection[]): number {
  const heard = connections.filter(({ ready }) => ready).map(({ clockOffset }) => clockOffset);
  const offsets = [0, ...heard].sort((a, b) => a - b);
  return Math.floor(Date.now() / 1000 + (offsets[offsets.length >> 1] ?? 0));
}
