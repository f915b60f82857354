import { QuorateError, type ErrorCode } from '../errors.js';
import { firstUntried, type Suspicion } from './choice.js';
import type { Closing } from './closing.js';
import { reported, type Answer, type Connection } from './connection.js';
import type { FailureFrame } from './frames.js';

/** The pause before an issuer that was down is dialled again while others can do the work. */
const REDIAL_AFTER = 2_000;

/** A signer can split a broadcast, pass the request on ahead of us, or lie about the time or
 * an enrolment. */
const CAUSED_BY_ANY_SIGNER: readonly ErrorCode[] = [
  'misbehaviour',
  'replayed',
  'expired',
  'not-enrolled',
];
const SHARED_CAUSES = ['busy', 'invalid-committee', 'invalid-request', 'limit-exceeded'] as const;

/** One call's search for signers that can finish it, and its record of what went wrong. */
export class Search {
  readonly #deadline: number;
  readonly #dialled = new Set<Connection>();
  readonly #failedSets = new Set<string>();
  /** Issuers that this call has given up on, on the wallet's own evidence or their own word. */
  readonly #faults = new Map<number, QuorateError>();
  /** Issuers that did not answer the last time that this call asked them. */
  readonly #silent = new Map<number, QuorateError>();
  /** Failures that the wallet cannot pin on one issuer. */
  readonly #disputes: string[] = [];

  constructor(
    private readonly connections: readonly Connection[],
    private readonly threshold: number,
    private readonly required: readonly number[],
    private readonly suspicion: Suspicion,
    private readonly timeout: number,
    private readonly closed: Closing,
  ) {
    // A little early, so that the verdict itself comes within the time-out.
    this.#deadline = performance.now() + timeout * 0.96;
  }

  /** Waits for a set of connected issuers that has not failed yet. */
  async next(): Promise<Connection[]> {
    for (;;) {
      this.closed.throwIfClosed();
      if (this.remaining() < this.timeout / 50) throw this.#noQuorum();
      const candidates = this.#candidates();
      const ready = candidates.filter(({ ready }) => ready).map(({ issuer }) => issuer);
      const signers = firstUntried(
        this.suspicion.rank(ready),
        this.required,
        this.threshold,
        this.#failedSets,
      );
      for (const connection of candidates) {
        const due = !signers || performance.now() - connection.dialledAt > REDIAL_AFTER;
        if (due && !connection.ready && !this.#dialled.has(connection)) {
          this.#dialled.add(connection);
          connection.dial();
        }
      }
      if (signers) return candidates.filter(({ issuer }) => signers.includes(issuer));
      const dials = candidates.flatMap(({ dialling }) => dialling ?? []);
      const lost = this.required.some((issuer) => this.#faults.has(issuer));
      if (dials.length === 0 || lost) throw this.#noQuorum();
      await this.#within(Promise.race(dials));
    }
  }

  /** Milliseconds for one attempt: a quarter of the time-out, or what is left if it is the last. */
  allowance(): number {
    const reachable = this.#candidates().filter(({ ready, dialling }) => ready || !!dialling);
    const remaining = this.remaining();
    const last = [reachable.length, this.required.length].includes(this.threshold);
    return Math.max(0, last ? remaining : Math.min(remaining, this.timeout / 4));
  }

  /**
   * Waits for something that the call needs before it can ask. If time runs out or the committee
   * closes first, it throws, and releases the thing when it does come.
   */
  async obtain<T extends object>(
    thing: Promise<T>,
    late: () => QuorateError,
    release?: (unused: T) => void,
  ): Promise<T> {
    const obtained = await this.#within(thing);
    if (obtained) return obtained;
    thing.then(release).catch(() => undefined);
    this.closed.throwIfClosed();
    throw late();
  }

  /** Learns from an attempt in which some signer gave no reply. A refusal is thrown. */
  learnFromAnswers(signers: readonly Connection[], answers: readonly Answer[]): void {
    // Enrolling names the holder to every issuer, so it takes the word of an honest one.
    if (answers.every((answer) => 'code' in answer && answer.code === 'not-enrolled')) {
      throw new QuorateError(
        'not-enrolled',
        'The issuers do not accept the enrolment of this account. Try again.',
      );
    }
    let explained = false;
    for (const [index, connection] of signers.entries()) {
      const answer = answers[index];
      if (answer instanceof QuorateError) {
        explained = this.#learnFromSocket(connection, answer) || explained;
        continue;
      }
      this.#silent.delete(connection.issuer);
      if (answer?.type === 'failure') {
        explained = this.#learnFromReport(connection.issuer, answer, signers) || explained;
      }
    }
    if (!explained) this.#failSet(signers);
  }

  /** Both of these say whether the fault is this issuer's alone, so that the set is not to blame. */
  #learnFromSocket(connection: Connection, fault: QuorateError): boolean {
    if (fault.code === 'closed') return false;
    if (fault.code === 'timeout') {
      // It may only have been waiting for a silent peer, so it stays a candidate.
      this.#silent.set(connection.issuer, fault);
      this.#dialled.delete(connection);
      this.suspicion.add([connection.issuer], 2);
      return false;
    }
    // A socket that was open before this call may just have gone stale, so it gets one redial.
    if (fault.code !== 'unreachable' || this.#dialled.has(connection)) {
      this.#exclude(connection.issuer, fault);
    }
    return true;
  }

  #learnFromReport(issuer: number, report: FailureFrame, signers: readonly Connection[]): boolean {
    const said = reported(issuer, report);
    const { code } = said;
    if (code === 'refused') {
      this.suspicion.add([issuer], 2);
      throw said;
    }
    const blamed = report.blamed.filter((other) => signers.some((s) => s.issuer === other));
    if (blamed.length === 0 && !CAUSED_BY_ANY_SIGNER.includes(code)) {
      this.#exclude(issuer, said);
      return true;
    }
    this.#disputes.push(said.message);
    this.suspicion.add(blamed, 1);
    return false;
  }

  /** Learns from replies that did not combine. Any other error is thrown. */
  learnFromResult(signers: readonly Connection[], error: unknown): void {
    if (!(error instanceof QuorateError) || error.code !== 'misbehaviour') throw error;
    if (error.issuer === undefined) {
      const numbers = signers.map(({ issuer }) => issuer).join(', ');
      this.#disputes.push(`With issuers ${numbers}: ${error.message}`);
      this.#failSet(signers);
    } else {
      this.#exclude(error.issuer, error);
    }
  }

  #exclude(issuer: number, fault: QuorateError): void {
    this.#faults.set(issuer, fault);
    this.suspicion.add([issuer], 2);
  }

  #failSet(signers: readonly Connection[]): void {
    const numbers = signers.map(({ issuer }) => issuer);
    this.#failedSets.add(numbers.join());
    this.suspicion.add(numbers, 1);
  }

  #candidates(): Connection[] {
    return this.connections.filter(({ issuer }) => !this.#faults.has(issuer));
  }

  /** Milliseconds until the deadline. */
  remaining(): number {
    return this.#deadline - performance.now();
  }

  /** Gives `undefined` if the deadline comes first, or the committee closes. */
  #within<T>(work: Promise<T>): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      const end = (): void => {
        clearTimeout(timer);
        this.closed.waiting.delete(end);
        resolve(undefined);
      };
      const timer = setTimeout(end, this.remaining());
      this.closed.waiting.add(end);
      work.then(resolve, reject).finally(end);
    });
  }

  #noQuorum(): QuorateError {
    const faults = this.connections.flatMap(
      (c) => this.#faults.get(c.issuer) ?? this.#silent.get(c.issuer) ?? c.fault ?? [],
    );
    const issuers = faults.flatMap(({ issuer }) => issuer ?? []);
    const details = [...faults.map(({ message }) => message), ...this.#disputes.slice(-3)];
    // When all name one cause that is no outage, that cause is the answer.
    const [cause, ...others] = new Set(faults.map(({ code }) => code));
    const shared = others.length === 0 && SHARED_CAUSES.find((code) => code === cause);
    const needed = `${this.threshold} of the ${this.connections.length} issuers must work together`;
    const owners = this.required.length > 0 ? `, with issuer ${this.required.join(' and ')}` : '';
    const advice = shared && shared !== 'busy' ? [] : ['Try again later.'];
    const message = [`No quorum: ${needed}${owners}.`, ...details, ...advice].join(' ');
    return new QuorateError(shared || 'no-quorum', message, { issuers });
  }
}
