import { QuorateError, type ErrorCode } from '../runtime/errors.js';
import { firstUntried, type Suspicion } from './choice.js';
import type { Closing } from './closing.js';
import { reported, staleSocketFaults, type Answer, type Connection } from './connection.js';
import type { FailureFrame } from '../protocol/frames.js';
import type { Reporter } from './progress.js';
import { mayPass, settlingPauses } from './settling.js';

/** The pause before an issuer that was down is dialled again while others can do the work. */
const REDIAL_AFTER = 2_000;
/** The share of the time-out that must be left after a wait, for another attempt to be worth it. */
const WORTHWHILE = 1 / 8;

/**
 * A signer can split a broadcast, pass the request on ahead of us, or lie about the time or an
 * enrolment.
 */
const CAUSED_BY_ANY_SIGNER: readonly ErrorCode[] = [
  'misbehaviour',
  'replayed',
  'expired',
  'not-enrolled',
];
const SHARED_CAUSES = ['busy', 'invalid-committee', 'invalid-request', 'limit-exceeded'] as const;

/** An issuer, at the replica that it had when it was chosen. */
export interface Signer {
  issuer: number;
  replica: number;
  connection: Connection;
}

/** What all searches in one epoch share. */
export interface Field {
  connections: readonly Connection[];
  threshold: number;
  suspicion: Suspicion;
  closed: Closing;
  /** Work in progress that may end in a later epoch. */
  leads(): Promise<unknown>[];
}

/** One call's search for signers that can finish it, and its record of what went wrong. */
export class Search {
  readonly #deadline: number;
  readonly #dialled = new Set<Connection>();
  readonly #failedSets = new Set<readonly Signer[]>();
  /** How often this call has moved on to another replica, by issuer. */
  readonly #failovers = new Map<number, number>();
  /** Each forgets a failure that a change of epoch would explain. */
  readonly #excuses: (() => void)[] = [];
  readonly #pauses = settlingPauses();
  #retryAt = Infinity;
  /** Issuers that this call has given up on, on the wallet's own evidence or their own word. */
  readonly #faults = new Map<number, QuorateError>();
  /** Issuers that were silent or busy the last time that this call wanted them. */
  readonly #silent = new Map<number, QuorateError>();
  /** Failures that the wallet cannot pin on one issuer. */
  readonly #disputes: string[] = [];

  constructor(
    private readonly field: Field,
    private readonly required: readonly number[],
    private readonly timeout: number,
    readonly reporter: Reporter,
  ) {
    // A little early, so that the verdict itself comes within the time-out.
    this.#deadline = performance.now() + timeout * 0.96;
    for (const connection of field.connections) connection.renew();
  }

  /** Waits for a set of connected issuers that has not failed yet. */
  async next(): Promise<Signer[]> {
    for (;;) {
      this.field.closed.throwIfClosed();
      if (this.remaining() < this.timeout / 50) throw this.#noQuorum();
      const candidates = this.#candidates();
      const signers = this.#choose(0);
      for (const connection of candidates) {
        const due = !signers || performance.now() - connection.dialledAt > REDIAL_AFTER;
        if (due && !connection.ready && !this.#dialled.has(connection)) {
          this.#dialled.add(connection);
          connection.dial();
        }
        this.reporter.passedOver(connection);
      }
      if (signers) {
        const chosen = candidates.filter(({ issuer }) => signers.includes(issuer));
        for (const { backOff } of chosen) backOff.noteAttempt();
        return chosen.map((connection) => ({
          issuer: connection.issuer,
          replica: connection.replica,
          connection,
        }));
      }
      await this.#awaitNews(candidates);
    }
  }

  /** Waits until enough issuers have greeted for the time to be known, or no more are about to. */
  async greeted(): Promise<void> {
    const { connections, threshold } = this.field;
    while (connections.filter(({ ready }) => ready).length < threshold && this.remaining() > 0) {
      const dials = connections.flatMap(({ dialling }) => dialling ?? []);
      if (dials.length === 0) return;
      await this.#within(Promise.race(dials));
      this.field.closed.throwIfClosed();
    }
  }

  /** The best untried set of connected issuers that may be asked within `wait` milliseconds. */
  #choose(wait: number): number[] | undefined {
    const free = this.#candidates().filter(({ ready, backOff }) => ready && backOff.left <= wait);
    const preferred = this.field.suspicion.rank(free.map(({ issuer }) => issuer));
    return firstUntried(preferred, this.required, this.field.threshold, this.#stillFailed());
  }

  /** Milliseconds until busy issuers make a set possible, if they ever do. */
  #untilFree(): number | undefined {
    const waits = this.#candidates().map(({ backOff }) => backOff.left);
    return waits.sort((a, b) => a - b).find((wait) => this.#choose(wait));
  }

  /** Waits for anything that could make another set possible, and throws if nothing could. */
  async #awaitNews(candidates: readonly Connection[]): Promise<void> {
    const behind = candidates.filter((each) => each.behind && !each.dialling);
    if (this.#retryAt === Infinity && this.#excuses.length + behind.length > 0)
      this.#retryAt = performance.now() + (this.#pauses.next().value ?? Infinity);
    const lost = this.required.some((issuer) => this.#faults.has(issuer));
    const dials = lost ? [] : candidates.flatMap(({ dialling }) => dialling ?? []);
    const news = [...dials, ...this.field.leads()];
    const wait = this.#untilFree() ?? Infinity;
    const isWorthIt = wait === 0 || wait < this.remaining() - this.timeout * WORTHWHILE;
    const pause = Math.min(this.#retryAt - performance.now(), isWorthIt ? wait : Infinity);
    if (news.length === 0 && pause >= this.remaining() - this.timeout / 50) throw this.#noQuorum();
    await this.#within(Promise.race(news), pause);
    if (performance.now() < this.#retryAt) return;
    this.#retryAt = Infinity;
    for (const forget of this.#excuses.splice(0)) forget();
    for (const connection of behind) this.#dialled.delete(connection);
  }

  /** The same issuers are a new set once one of them is at another replica. */
  #stillFailed(): Set<string> {
    const unchanged = [...this.#failedSets].filter((set) =>
      set.every(({ replica, connection }) => replica === connection.replica),
    );
    return new Set(unchanged.map((set) => set.map(({ issuer }) => issuer).join()));
  }

  /** Milliseconds for one attempt: a quarter of the time-out, or what is left if it is the last. */
  allowance(): number {
    const reachable = this.#candidates().filter(({ ready, dialling }) => ready || !!dialling);
    const remaining = this.remaining();
    const last =
      [reachable.length, this.required.length].includes(this.field.threshold) &&
      reachable.every(({ addresses }) => addresses.length === 1);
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
    this.field.closed.throwIfClosed();
    throw late();
  }

  /** Learns from an attempt in which some signer gave no reply. A refusal is thrown. */
  learnFromAnswers(signers: readonly Signer[], answers: readonly Answer[]): void {
    // Enrolling names the holder to every issuer, so it takes the word of an honest one.
    if (answers.every((answer) => 'code' in answer && answer.code === 'not-enrolled')) {
      throw new QuorateError(
        'not-enrolled',
        'The issuers do not accept the enrolment of this account. Try again.',
      );
    }
    let explained = false;
    for (const [index, signer] of signers.entries()) {
      const answer = answers[index];
      if (answer instanceof QuorateError) {
        explained = this.#learnFromSocket(signer.connection, answer) || explained;
        continue;
      }
      this.#silent.delete(signer.issuer);
      if (answer?.type === 'failure') {
        explained = this.#learnFromReport(signer, answer, signers) || explained;
      }
    }
    if (explained) return;
    this.#failSet(signers);
    if (answers.some((answer) => 'blamed' in answer && mayPass(answer.code)))
      this.#excuses.push(() => this.#failedSets.delete(signers));
  }

  /** Both of these say whether the fault is this issuer's alone, so that the set is not to blame. */
  #learnFromSocket(connection: Connection, fault: QuorateError): boolean {
    if (fault.code === 'closed') return false;
    if (fault.code === 'timeout') {
      // It may only have been waiting for a silent peer, so it stays a candidate.
      this.#silent.set(connection.issuer, fault);
      this.#dialled.delete(connection);
      this.field.suspicion.add([connection.issuer], 2);
      return false;
    }
    if (connection.behind) return true;
    if (staleSocketFaults.has(fault)) {
      this.#silent.set(connection.issuer, fault);
      this.field.suspicion.add([connection.issuer], 1);
      return true;
    }
    // A socket that was open before this call may just have gone stale, so it gets one redial.
    const mayBeStale = fault.code === 'unreachable' && !this.#dialled.has(connection);
    if (!mayBeStale && !this.#failOver(connection)) this.#exclude(connection.issuer, fault);
    return true;
  }

  /** Allows another dial, if the issuer has a replica left to try. */
  #failOver(connection: Connection): boolean {
    const count = (this.#failovers.get(connection.issuer) ?? 0) + 1;
    if (count >= connection.addresses.length) return false;
    this.#failovers.set(connection.issuer, count);
    this.#dialled.delete(connection);
    return true;
  }

  #learnFromReport(
    { issuer, replica, connection }: Signer,
    report: FailureFrame,
    signers: readonly Signer[],
  ): boolean {
    const said = reported(issuer, report);
    const { code } = said;
    if (code === 'refused') {
      this.field.suspicion.add([issuer], 2);
      throw said;
    }
    if (code === 'busy') {
      // It stays a candidate, for when its wait is over.
      this.#silent.set(issuer, said);
      this.field.suspicion.add([issuer], 2);
      return true;
    }
    const blamed = report.blamed.filter((other) => signers.some((s) => s.issuer === other));
    if (blamed.length === 0 && !CAUSED_BY_ANY_SIGNER.includes(code)) {
      if (code === 'internal' && this.#failOver(connection)) connection.leave(replica);
      else this.#exclude(issuer, said);
      if (mayPass(code)) this.#excuses.push(() => this.#faults.delete(issuer));
      return true;
    }
    this.#disputes.push(said.message);
    this.field.suspicion.add(blamed, 1);
    return false;
  }

  /** Learns from replies that did not combine. Any other error is thrown. */
  learnFromResult(signers: readonly Signer[], error: unknown): void {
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
    this.reporter.failed(issuer, fault);
    this.field.suspicion.add([issuer], 2);
  }

  #failSet(signers: readonly Signer[]): void {
    this.#failedSets.add(signers);
    this.field.suspicion.add(
      signers.map(({ issuer }) => issuer),
      1,
    );
  }

  #candidates(): Connection[] {
    return this.field.connections.filter(({ issuer }) => !this.#faults.has(issuer));
  }

  /** Milliseconds until the deadline. */
  remaining(): number {
    return this.#deadline - performance.now();
  }

  /** Gives `undefined` if the deadline or `limit` comes first, or the committee closes. */
  #within<T>(work: Promise<T>, limit = Infinity): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      const end = (): void => {
        clearTimeout(timer);
        this.field.closed.waiting.delete(end);
        resolve(undefined);
      };
      const timer = setTimeout(end, Math.min(limit, this.remaining()));
      this.field.closed.waiting.add(end);
      work.then(resolve, reject).finally(end);
    });
  }

  #noQuorum(): QuorateError {
    const faults = this.field.connections.flatMap(
      ({ issuer, fault, backOff }) =>
        this.#faults.get(issuer) ??
        this.#silent.get(issuer) ??
        fault ??
        (backOff.left > 0 ? backOff.cause : undefined) ??
        [],
    );
    const issuers = faults.flatMap(({ issuer }) => issuer ?? []);
    for (const fault of faults) if (fault.issuer) this.reporter.failed(fault.issuer, fault);
    const details = [...faults.map(({ message }) => message), ...this.#disputes.slice(-3)];
    // When all name one cause that is no outage, that cause is the answer.
    const [cause, ...others] = new Set(faults.map(({ code }) => code));
    const shared = this.#untilFree()
      ? 'busy'
      : others.length === 0 && SHARED_CAUSES.find((code) => code === cause);
    const needed = `${this.field.threshold} of the ${this.field.connections.length} issuers must work together`;
    const owners = this.required.length > 0 ? `, with issuer ${this.required.join(' and ')}` : '';
    const advice = shared && shared !== 'busy' ? [] : ['Try again later.'];
    const message = [`No quorum: ${needed}${owners}.`, ...details, ...advice].join(' ');
    return new QuorateError(shared || 'no-quorum', message, { issuers });
  }
}
