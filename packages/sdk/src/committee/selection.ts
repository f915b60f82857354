import { QuorateError } from '../runtime/errors.js';
import type { Call } from './call.js';
import { lagPauses } from './lag.js';
import { firstUntried } from './choice.js';
import type { Finding, Outcome, Shortage, SignerAnswer } from './classify.js';
import type { Answer, Connection } from './connection.js';
import type { Issuers } from './issuers.js';

/** The pause before an issuer that was down is dialled again while others can do the work. */
const REDIAL_AFTER = 2_000;
/** The share of the time-out that must be left after a back-off, for it to be worth waiting. */
const WORTHWHILE = 1 / 8;
/** When all issuers at fault name one of these, it is the call's code too. */
const SHARED_CAUSES =
  /^(busy|invalid-committee|invalid-request|limit-exceeded|unsupported-version)$/;

/** An issuer, at the replica that it had when it was chosen. */
interface Signer {
  issuer: number;
  replica: number;
  connection: Connection;
}

/** One call's choice of signers in one epoch, and its record of what went wrong. */
export class Selection<T> {
  /** The latest choice. */
  signers: readonly Signer[] = [];
  readonly #issuers: Issuers;
  readonly #failedSets = new Set<readonly Signer[]>();
  // All of these are by issuer.
  readonly #dialled = new Set<number>();
  /** How often this call has moved on to another replica. */
  readonly #failovers = new Map<number, number>();
  /** Given up on, on the wallet's own evidence or their own word. */
  readonly #excluded = new Map<number, QuorateError>();
  /** Silent or busy the last time that this call wanted them. */
  readonly #unavailable = new Map<number, QuorateError>();
  readonly #disputes: string[] = [];
  /** Each forgets, at `#retryAt`, a failure that a change of epoch would explain. */
  readonly #lagFailures: (() => void)[] = [];
  readonly #pauses = lagPauses();
  #retryAt = Infinity;

  constructor(
    private readonly call: Call,
    private readonly required: readonly number[],
    private readonly send: (selection: Selection<unknown>) => Promise<Outcome<T>>,
  ) {
    this.#issuers = call.issuers;
    for (const connection of this.#issuers.connections) connection.renew();
  }

  async next(): Promise<Outcome<T>> {
    return this.#choose()
      ? this.send(this).catch((error: unknown) => ({ error }))
      : this.#shortage();
  }

  /** Chooses connected issuers that have not failed together, if it can, and dials the others. */
  #choose(): boolean {
    if (this.#issuers.isRetired || this.call.signal?.aborted || this.call.usable <= 0) return false;
    const chosen = this.#bestSet(0);
    for (const connection of this.#candidates()) {
      const isDue = !chosen || performance.now() - connection.dialledAt > REDIAL_AFTER;
      if (isDue && !connection.ready && !this.#dialled.has(connection.issuer)) {
        this.#dialled.add(connection.issuer);
        connection.dial();
      }
      this.call.reporter.passedOver(connection);
    }
    this.signers = this.#issuers.connections
      .filter(({ issuer }) => chosen?.includes(issuer))
      .map((connection) => ({
        issuer: connection.issuer,
        replica: connection.replica,
        connection,
      }));
    for (const { connection } of this.signers) connection.backOff.noteAttempt();
    return chosen !== undefined;
  }

  /** What could make a set possible, when `choose` has found none. */
  #shortage(): Shortage {
    const { remaining, usable, timeout } = this.call;
    if (this.#retryAt === Infinity && this.#lagFailures.length + this.#lagging().length > 0)
      this.#retryAt = performance.now() + (this.#pauses.next().value ?? Infinity);
    const backOff = this.#untilFree() ?? Infinity;
    const isWorthIt = backOff === 0 || backOff < remaining - timeout * WORTHWHILE;
    const pause = Math.min(this.#retryAt - performance.now(), isWorthIt ? backOff : Infinity);
    return { isPending: this.#pending().length > 0, pause, usable };
  }

  /** Waits for the end of `pause`, or of anything that is pending. */
  async wait(pause: number): Promise<void> {
    const lagging = this.#lagging();
    await this.call.wait(Promise.race(this.#pending()), Math.min(pause, this.call.remaining));
    if (performance.now() < this.#retryAt) return;
    this.#retryAt = Infinity;
    for (const forget of this.#lagFailures.splice(0)) forget();
    for (const { issuer } of lagging) this.#dialled.delete(issuer);
  }

  /** Milliseconds for one exchange: a quarter of the time-out, or what is left if no other set is. */
  allowance(): number {
    const { remaining, timeout } = this.call;
    const reachable = this.#candidates().filter(({ ready, dialling }) => ready || !!dialling);
    const isLast =
      [reachable.length, this.required.length].includes(this.#issuers.file.threshold) &&
      reachable.every(({ addresses }) => addresses.length === 1);
    return Math.max(0, isLast ? remaining : Math.min(remaining, timeout / 4));
  }

  /** Notes that an issuer has answered, and adds what `classify` must know of its connection. */
  noteAnswer({ issuer, isLagging, addresses }: Connection, answer: Answer): SignerAnswer {
    if ('reply' in answer || answer.blamed) this.#unavailable.delete(issuer);
    const mayBeStale = 'error' in answer && answer.error.code === 'unreachable';
    const deservesRedial = isLagging || (mayBeStale && !this.#dialled.has(issuer));
    const hasOtherReplica = (this.#failovers.get(issuer) ?? 0) + 1 < addresses.length;
    return { issuer, answer, deservesRedial, hasOtherReplica };
  }

  record(findings: readonly Finding[]): void {
    const { signers } = this;
    const { suspicion } = this.#issuers;
    for (const finding of findings) {
      if (finding.kind === 'dispute') {
        this.#disputes.push(finding.message);
        suspicion.add(finding.blamed, 1);
      } else if (finding.kind === 'failed-set') {
        this.#failedSets.add(signers);
        for (const { issuer } of signers) suspicion.add([issuer], 1);
        if (finding.mayBeLag) this.#lagFailures.push(() => this.#failedSets.delete(signers));
      } else {
        this.#recordFault(finding);
      }
    }
  }

  #recordFault({ kind, issuer, error }: Extract<Finding, { issuer: number }>): void {
    if (kind === 'redial') return;
    if (kind === 'silent' || kind === 'other-replica') this.#dialled.delete(issuer);
    if (kind === 'other-replica') {
      this.#failovers.set(issuer, (this.#failovers.get(issuer) ?? 0) + 1);
      const signer = this.signers.find((each) => each.issuer === issuer);
      if (error.code === 'internal') signer?.connection.abandonReplica(signer.replica);
      return;
    }
    this.#issuers.suspicion.add([issuer], kind === 'stale-socket' ? 1 : 2);
    if (kind !== 'excluded' && kind !== 'lagging') return void this.#unavailable.set(issuer, error);
    this.#excluded.set(issuer, error);
    this.call.reporter.failed(issuer, error);
    if (kind === 'lagging') this.#lagFailures.push(() => this.#excluded.delete(issuer));
  }

  noQuorum(): QuorateError {
    const { connections, file } = this.#issuers;
    const faults = connections.flatMap(
      ({ issuer, fault, backOff }) =>
        this.#excluded.get(issuer) ??
        this.#unavailable.get(issuer) ??
        fault ??
        (backOff.left > 0 ? backOff.cause : undefined) ??
        [],
    );
    for (const fault of faults) if (fault.issuer) this.call.reporter.failed(fault.issuer, fault);
    const details = [...faults.map(({ message }) => message), ...this.#disputes.slice(-3)];
    const [cause, ...others] = new Set(faults.map(({ code }) => code));
    const shared = cause && others.length === 0 && SHARED_CAUSES.test(cause) ? cause : 'no-quorum';
    const code = this.#untilFree() ? 'busy' : shared;
    const needed = `${file.threshold} of the ${connections.length} issuers must work together`;
    const owners = this.required.length > 0 ? `, with issuer ${this.required.join(' and ')}` : '';
    const advice = code === 'busy' || code === 'no-quorum' ? ['Try again later.'] : [];
    const message = [`No quorum: ${needed}${owners}.`, ...details, ...advice].join(' ');
    const issuers = faults.flatMap(({ issuer }) => issuer ?? []);
    return new QuorateError(code, message, { issuers });
  }

  /** The best untried set of connected issuers that may be asked within `wait` milliseconds. */
  #bestSet(wait: number): number[] | undefined {
    const { suspicion, file } = this.#issuers;
    const free = this.#candidates().filter(({ ready, backOff }) => ready && backOff.left <= wait);
    // The same issuers are a new set once one of them is at another replica.
    const failed = [...this.#failedSets]
      .filter((set) => set.every(({ replica, connection }) => replica === connection.replica))
      .map((set) => set.map(({ issuer }) => issuer).join());
    const preferred = suspicion.rank(free.map(({ issuer }) => issuer));
    return firstUntried(preferred, this.required, file.threshold, new Set(failed));
  }

  /** Milliseconds until busy issuers make a set possible, if they ever do. */
  #untilFree(): number | undefined {
    const waits = this.#candidates().map(({ backOff }) => backOff.left);
    return waits.sort((a, b) => a - b).find((wait) => this.#bestSet(wait));
  }

  #pending(): Promise<unknown>[] {
    const isHopeless = this.required.some((issuer) => this.#excluded.has(issuer));
    const dials = isHopeless ? [] : this.#candidates().flatMap(({ dialling }) => dialling ?? []);
    return [...dials, ...this.call.follower.pending()];
  }

  #lagging(): Connection[] {
    return this.#candidates().filter(({ isLagging, dialling }) => isLagging && !dialling);
  }

  #candidates(): Connection[] {
    return this.#issuers.connections.filter(({ issuer }) => !this.#excluded.has(issuer));
  }
}
