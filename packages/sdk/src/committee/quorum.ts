import { QuorateError } from '../errors.js';
import { Suspicion } from './choice.js';
import { Connection, type Answer } from './connection.js';
import { Search } from './search.js';

/** How many seconds a request stays valid. Issuers accept up to 600. */
const REQUEST_LIFETIME = 300;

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
  /** `expires` is in Unix seconds. */
  begin(signers: readonly number[], expires: number): Promise<Attempt<T>>;
}

/** Runs requests against a committee's issuers, and tries other signers when some fail. */
export class Quorum {
  readonly #connections: readonly Connection[];
  readonly #suspicion = new Suspicion();
  readonly #closed = new AbortController();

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
    const search = this.#search(job.timeout);
    for (;;) {
      const connections = await search.next();
      const signers = connections.map(({ issuer }) => issuer);
      const attempt = await job.begin(signers, agreedTime(connections) + REQUEST_LIFETIME);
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

  close(): void {
    this.#closed.abort(new QuorateError('closed', 'The committee is closed. Connect again.'));
    for (const connection of this.#connections) connection.drop('closed', 'was disconnected');
  }

  #search(timeout: number): Search {
    const { threshold } = this;
    return new Search(this.#connections, threshold, this.#suspicion, timeout, this.#closed.signal);
  }
}

/** Asks every signer, and stops waiting as soon as the attempt is lost for a known reason. */
function askAll(
  connections: readonly Connection[],
  requests: readonly Uint8Array[],
  allowance: number,
): Promise<Answer[]> {
  const patience = Math.floor(allowance * 0.85);
  const lost = new AbortController();
  return Promise.all(
    connections.map(async (connection, index) => {
      const request = requests[index] ?? new Uint8Array();
      const answer = await connection.ask(request, patience, allowance - patience, lost.signal);
      if (isConclusive(answer)) lost.abort();
      return answer;
    }),
  );
}

function isConclusive(answer: Answer): boolean {
  // Others may time out in the same moment, and each of them should be named.
  if (answer instanceof QuorateError) return answer.code !== 'timeout';
  return answer.type === 'failure' && answer.blamed.length === 0;
}

/** The median of our clock and the signers', so that one wrong clock does no harm. */
function agreedTime(connections: readonly Connection[]): number {
  const offsets = [0, ...connections.map(({ clockOffset }) => clockOffset)].sort((a, b) => a - b);
  return Math.floor(Date.now() / 1000 + (offsets[offsets.length >> 1] ?? 0));
}
