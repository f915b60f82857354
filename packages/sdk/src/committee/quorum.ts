import { QuorateError } from '../runtime/errors.js';
import { credentials } from '../wasm/credentials.js';
import { addressesOf } from '../protocol/addresses.js';
import { attempt, noToken, type Job } from './attempt.js';
import { canvass, type Canvass } from './canvass.js';
import { Suspicion } from './choice.js';
import { Closing } from './closing.js';
import { Connection, type Terms } from './connection.js';
import { decodeCommitteeFile, type CommitteeFile } from '../protocol/file.js';
import type { Token } from './options.js';
import { Reporter, type ProgressListener } from './progress.js';
import { encodeRoute, fetchTokens } from './route.js';
import { Search, type Field } from './search.js';
import { Slots } from './slots.js';

/** More requests than this wait their turn, so that a burst does not look like silent issuers. */
const MAX_RUNNING = 32;

/** Runs requests against the issuers of one epoch, and tries other signers when some fail. */
export class Quorum {
  readonly file: CommitteeFile;
  readonly #field: Field;
  readonly #connections: readonly Connection[];
  readonly #suspicion = new Suspicion();
  readonly #closed = new Closing();
  readonly #slots = new Slots(MAX_RUNNING);

  constructor(
    /** Of the committee, in the bindings. */
    readonly handle: number,
    terms: Terms & Pick<Field, 'leads'>,
  ) {
    this.file = decodeCommitteeFile(terms.epoch.certificate);
    this.#connections = this.file.issuers.map(
      (issuer, index) => new Connection(index + 1, addressesOf(issuer), terms),
    );
    this.#field = {
      connections: this.#connections,
      threshold: this.file.threshold,
      suspicion: this.#suspicion,
      closed: this.#closed,
      leads: () => terms.leads(),
    };
  }

  dial(): void {
    for (const connection of this.#connections) connection.dial();
  }

  /** Resolves once enough issuers have greeted. */
  async connect(timeout: number): Promise<void> {
    await this.#search({ timeout }).next();
  }

  async run<T>(job: Job<T>): Promise<{ result: T; signers: number[] }> {
    const search = this.#search(job);
    const slot = await search.obtain(this.#slots.take(), stillQueued, (late) => late.release());
    try {
      return await this.#retry(job, search);
    } finally {
      search.reporter.end();
      slot.release();
    }
  }

  async #retry<T>(job: Job<T>, search: Search): Promise<{ result: T; signers: number[] }> {
    for (;;) {
      const chosen = await search.next();
      const outcome = await attempt(job, chosen, search, agreedTime(this.#connections));
      if (outcome) {
        const signers = chosen.map(({ issuer }) => issuer);
        if (!job.once) this.#suspicion.clear(signers);
        return { ...outcome, signers };
      }
    }
  }

  /** Runs `rounds`, in each of which every issuer answers alone. */
  async canvass<T>(job: {
    timeout: number;
    token: Token | undefined;
    onProgress?: ProgressListener | undefined;
    rounds(route: Uint8Array, ask: Canvass, reporter: Reporter): Promise<T>;
  }): Promise<T> {
    const search = this.#search(job);
    search.reporter.step('enrolling');
    const issuers = this.#connections.map(({ issuer }) => issuer);
    const tokens = await search.obtain(fetchTokens(issuers, job.token), noToken);
    await search.greeted();
    const route = encodeRoute(this.#connections, agreedTime(this.#connections), tokens);
    const ask: Canvass = (round) =>
      canvass(this.#connections, round, search.remaining(), this.#closed);
    try {
      return await job.rounds(route, ask, search.reporter);
    } catch (error) {
      this.#closed.throwIfClosed();
      throw error;
    }
  }

  /** Fails the calls in progress with `closed`, and gives the connections that are still dialling. */
  retire(): Connection[] {
    this.#closed.close();
    for (const connection of this.#connections) connection.retire();
    credentials.call('release', this.handle).catch(() => undefined);
    return this.#connections.filter(({ dialling }) => dialling !== undefined);
  }

  #search(job: Pick<Job<unknown>, 'timeout' | 'required' | 'onProgress'>): Search {
    const required = [...new Set(job.required)];
    return new Search(this.#field, required, job.timeout, new Reporter(job.onProgress));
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
