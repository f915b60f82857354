import { QuorateError } from '../errors.js';
import { firstUntried, type Suspicion } from './choice.js';
import type { Answer, Connection } from './connection.js';

/** The pause before an issuer that was down is dialled again while others can do the work. */
const REDIAL_AFTER = 2_000;

/** One call's search for signers that can finish it, and its record of what went wrong. */
export class Search {
  readonly #deadline: number;
  readonly #dialled = new Set<Connection>();
  readonly #failedSets = new Set<string>();
  /** Issuers that this call has given up on, on the wallet's own evidence or their own word. */
  readonly #faults = new Map<number, QuorateError>();
  /** Failures that the wallet cannot pin on one issuer. */
  readonly #disputes: string[] = [];

  constructor(
    private readonly connections: readonly Connection[],
    private readonly threshold: number,
    private readonly suspicion: Suspicion,
    private readonly timeout: number,
    private readonly closed: AbortSignal,
  ) {
    this.#deadline = performance.now() + timeout;
  }

  /** Waits for a set of connected issuers that has not failed yet. */
  async next(): Promise<Connection[]> {
    for (;;) {
      this.closed.throwIfAborted();
      if (this.#remaining() < this.timeout / 20) throw this.#noQuorum();
      const candidates = this.#candidates();
      const ready = candidates.filter(({ ready }) => ready).map(({ issuer }) => issuer);
      const signers = firstUntried(this.suspicion.rank(ready), this.threshold, this.#failedSets);
      for (const connection of candidates) {
        const due = !signers || performance.now() - connection.dialledAt > REDIAL_AFTER;
        if (due && !connection.ready && !this.#dialled.has(connection)) {
          this.#dialled.add(connection);
          connection.dial();
        }
      }
      if (signers) return candidates.filter(({ issuer }) => signers.includes(issuer));
      const dials = candidates.flatMap(({ dialling }) => (dialling ? [dialling] : []));
      if (dials.length === 0) throw this.#noQuorum();
      await within(this.#remaining() - this.timeout / 25, Promise.race(dials));
    }
  }

  /** Milliseconds for one attempt: a quarter of the time-out, or what is left if it is the last. */
  allowance(): number {
    const reachable = this.#candidates().filter(({ ready, dialling }) => ready || dialling);
    const remaining = this.#remaining() - this.timeout / 25;
    const last = reachable.length === this.threshold;
    return Math.max(0, last ? remaining : Math.min(remaining, this.timeout / 4));
  }

  /** Learns from an attempt in which some signer gave no reply. A refusal is thrown. */
  learnFromAnswers(signers: readonly Connection[], answers: readonly Answer[]): void {
    let explained = false;
    for (const [index, connection] of signers.entries()) {
      const { issuer } = connection;
      const answer = answers[index];
      if (answer instanceof QuorateError) {
        if (answer.code === 'closed') continue;
        explained = true;
        // A socket that was open before this call may just have gone stale, so it gets one redial.
        if (answer.code !== 'unreachable' || this.#dialled.has(connection)) {
          this.#exclude(issuer, answer);
        }
      } else if (answer?.type === 'failure') {
        const { code, reason } = answer;
        const blamed = answer.blamed.filter((other) => signers.some((s) => s.issuer === other));
        const said = `Issuer ${issuer} ${code === 'refused' ? 'refused' : 'reports'}: ${reason}`;
        if (code === 'refused') throw new QuorateError(code, said, { issuer });
        if (blamed.length === 0 && code !== 'misbehaviour') {
          explained = true;
          this.#exclude(issuer, new QuorateError(code, said, { issuer }));
        } else {
          this.#disputes.push(said);
          this.suspicion.add(blamed, 1);
        }
      }
    }
    if (!explained) this.#failSet(signers);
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

  #remaining(): number {
    return this.#deadline - performance.now();
  }

  #noQuorum(): QuorateError {
    const faults = this.connections.flatMap((c) => this.#faults.get(c.issuer) ?? c.fault ?? []);
    const issuers = faults.flatMap(({ issuer }) => issuer ?? []);
    const details = [...faults.map(({ message }) => message), ...this.#disputes.slice(-3)];
    // When all name one cause that is no outage, that cause is the answer.
    const [cause, ...others] = new Set(faults.map(({ code }) => code));
    const shared = others.length === 0 && SHARED_CAUSES.find((code) => code === cause);
    const needed = `${this.threshold} of the ${this.connections.length} issuers must work together`;
    const advice = shared && shared !== 'busy' ? [] : ['Try again later.'];
    const message = [`No quorum: ${needed}.`, ...details, ...advice].join(' ');
    return new QuorateError(shared || 'no-quorum', message, { issuers });
  }
}

const SHARED_CAUSES = [
  'busy',
  'expired',
  'invalid-committee',
  'invalid-request',
  'limit-exceeded',
] as const;

async function within(milliseconds: number, work: Promise<void>): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  await Promise.race([work, new Promise((resolve) => (timer = setTimeout(resolve, milliseconds)))]);
  clearTimeout(timer);
}
