import { toHex } from '../runtime/text.js';
import { QuorateError } from '../runtime/errors.js';
import { isExposed } from '../protocol/addresses.js';
import { BackOff } from './back-off.js';
import type { AskCertificates, Epoch } from '../protocol/chain.js';
import { IssuerClock } from './clock.js';
import { countDown } from './countdown.js';
import {
  cancellation,
  type FailureFrame,
  type GreetingFrame,
  type ReplyFrame,
  type RequestFrame,
} from '../protocol/frames.js';
import { Line, type Loss } from './line.js';

/** What an issuer said to a request, or what the wallet saw go wrong instead. */
export type Answer = ReplyFrame | FailureFrame | QuorateError;

export function reported(issuer: number, { code, reason }: FailureFrame): QuorateError {
  const verb = code === 'refused' ? 'refused' : 'reports';
  return new QuorateError(code, `Issuer ${issuer} ${verb}: ${reason}`, { issuer });
}

/** For a greeting or a page of certificates. */
const PATIENCE = 10_000;
/** For a greeting, while the issuer has other addresses to try. */
const SHORT_PATIENCE = 2_500;
/** A socket that has been silent for longer is quicker to replace than to test. */
const MAX_IDLE = 60_000;

/** The faults that a new socket may cure. One is being dialled by the time that they are heard of. */
export const staleSocketFaults = new WeakSet<QuorateError>();

const SILENT: Loss = { code: 'timeout', what: 'did not answer' };
const CLOSED: Loss = { code: 'closed', what: 'was disconnected' };

/** What the connections of one epoch share. */
export interface Terms {
  epoch: Epoch;
  allowPlainWs: boolean;
  /** Moves to the epoch that an issuer claims, which retires the connection, or throws. */
  follow(claimed: number, ask: AskCertificates): Promise<void>;
}

/** The wallet's socket to one issuer in one epoch, at whichever of its addresses works. */
export class Connection {
  /** Why the connection is not ready. */
  fault: QuorateError | undefined;
  /** Whether the fault is one that an issuer has while it enters the epoch. */
  behind = false;
  /** Settles, and never rejects, when the issuer has greeted, handed out its chain or failed to. */
  dialling: Promise<void> | undefined;
  /** When the last dial began, by `performance.now()`. */
  dialledAt = -Infinity;
  /** The replica that last greeted, by its own word, since a proxy may stand before several. */
  replica = 1;
  readonly backOff = new BackOff();

  #line: Line | undefined;
  #clock: IssuerClock | undefined;
  /** Counts on from a random address, which spreads wallets over the replicas. */
  #turn: number;
  /** Addresses that the dial in progress has yet to try. */
  #untried = 0;
  #stopWaitingForGreeting: (() => void) | undefined;
  #endDial: (() => void) | undefined;
  #following = false;
  #retired = false;
  #nextId = 0;
  readonly #waiting = new Map<number, { type: string; settle(answer: Answer): void }>();

  constructor(
    readonly issuer: number,
    readonly addresses: readonly string[],
    private readonly terms: Terms,
  ) {
    this.#turn = Math.floor(Math.random() * addresses.length);
  }

  get ready(): boolean {
    return this.#line !== undefined && this.dialling === undefined;
  }

  /** How many seconds the issuer's clock is ahead of ours. */
  get clockOffset(): number {
    return this.#clock?.offset ?? 0;
  }

  /** Replaces an idle socket that may have died, or whose greeting no longer tells the time. */
  renew(): void {
    if (!this.#line || !this.ready || this.#waiting.size > 0) return;
    if (this.#clock?.isInDoubt || performance.now() - this.#line.heardAt > MAX_IDLE)
      this.#lose({ ...SILENT, stale: true });
  }

  /** Opens a socket, unless one is open or opening. */
  dial(): void {
    if (this.#line || this.#retired) return;
    this.dialledAt = performance.now();
    this.fault = this.#error(SILENT);
    this.behind = false;
    this.#untried = this.addresses.length;
    this.#beginDial();
    this.#tryNext();
  }

  /** Sends a request, and waits `patience` plus `grace` milliseconds for the answer, unless `lost`. */
  ask(
    type: RequestFrame['type'],
    request: Uint8Array,
    patience: number,
    grace: number,
    lost?: Promise<void>,
  ): Promise<Answer> {
    const line = this.ready || type === 'certificates' ? this.#line : undefined;
    if (!line) return Promise.resolve(this.fault ?? this.#error(CLOSED));
    // 0 is the line's own.
    const id = (this.#nextId = (this.#nextId % 0xffffffff) + 1);
    const heardBefore = line.framesHeard;
    return new Promise((resolve) => {
      const settle = (answer: Answer): void => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        resolve(answer);
      };
      const giveUp = (loss: Loss): void => {
        if (!this.#waiting.has(id)) return;
        settle(this.#error(loss));
        // An enrolment that the wallet no longer needs still spares it one later.
        if (type !== 'enrolment' && type !== 'certificates') line.send(cancellation(id));
      };
      const timer = setTimeout(() => {
        giveUp(SILENT);
        // A lost network gives no close event, so total silence is the only sign of it.
        const dispensable = this.#waiting.size === 0 || this.addresses.length > 1;
        if (line.framesHeard === heardBefore && dispensable) this.#lose(SILENT);
      }, patience + grace);
      void lost?.then(() => giveUp({ code: 'closed', what: 'was not waited for' }));
      this.#waiting.set(id, { type, settle });
      line.send({ type, id, patience, request });
      if (this.ready) line.watch();
    });
  }

  /** Gives up on a replica that answers but cannot work. The next dial goes to another. */
  leave(replica: number): void {
    if (this.ready && this.replica === replica)
      this.#lose({ code: 'unreachable', what: `has a failing replica ${replica}` });
  }

  /** Ends all requests. A dial goes on, since this issuer may know of a still later epoch. */
  retire(): void {
    this.#retired = true;
    if (!this.dialling) return this.close();
    for (const waiter of this.#waiting.values())
      if (waiter.type !== 'certificates') waiter.settle(this.#error(CLOSED));
  }

  close(): void {
    this.#retired = true;
    this.#untried = 0;
    this.#lose(CLOSED);
  }

  #beginDial(): void {
    this.dialling ??= new Promise((resolve) => {
      this.#endDial = () => {
        this.dialling = this.#endDial = undefined;
        this.#untried = 0;
        resolve();
      };
    });
  }

  #tryNext(): void {
    const url = this.addresses[this.#turn++ % this.addresses.length] as string;
    this.#untried--;
    try {
      if (!this.terms.allowPlainWs && isExposed(url)) {
        const what = `has the unencrypted address ${url}; use wss://, or pass allowPlainWs on a private network`;
        return this.#lose({ code: 'invalid-committee', what });
      }
      this.#line = new Line(url, {
        greeted: (greeting) => this.#greeted(greeting),
        answered: (answer) => this.#answered(answer),
        lost: (loss) => this.#lose(loss),
      });
    } catch (cause) {
      return this.#lose({ code: 'unreachable', what: `cannot be dialled at ${url}`, cause });
    }
    const patience = this.#untried ? SHORT_PATIENCE : PATIENCE;
    this.#stopWaitingForGreeting = countDown(patience, () => this.#lose(SILENT));
  }

  #answered(answer: ReplyFrame | FailureFrame): void {
    const waiter = this.#waiting.get(answer.id);
    if (!waiter) return;
    this.backOff.noteAnswer();
    if (answer.type === 'failure' && answer.code === 'busy')
      this.backOff.begin(reported(this.issuer, answer), answer.wait);
    else if (answer.type === 'reply' && waiter.type !== 'offer') this.backOff.relax();
    waiter.settle(answer);
  }

  /** Closes the socket and fails all that waits on it. A dial moves on to the next address. */
  #lose(loss: Loss): void {
    const fault = (this.fault = this.#error(loss));
    this.behind ||= loss.behind === true;
    if (loss.stale) staleSocketFaults.add(fault);
    this.#stopWaitingForGreeting?.();
    this.#line?.close();
    this.#line = undefined;
    this.#following = false;
    for (const waiter of this.#waiting.values()) waiter.settle(fault);
    if (this.#untried > 0) this.#tryNext();
    else this.#endDial?.();
    if (loss.stale) this.dial();
  }

  #greeted({ issuer, replica, epoch, committee, time }: GreetingFrame): void {
    // The chain that is being fetched ends at the issuer's newest epoch, however often it greets.
    if (this.#following) return;
    this.#stopWaitingForGreeting?.();
    const own = this.terms.epoch;
    if (epoch > own.epoch) return void this.#follow(epoch);
    if (this.#retired) return this.close();
    const code = 'invalid-committee';
    if (epoch < own.epoch || issuer === 0)
      return this.#lose({ code, what: `does not sign in epoch ${own.epoch}`, behind: true });
    const isListed = issuer === this.issuer && this.addresses[replica - 1] !== undefined;
    if (!isListed || toHex(committee) !== own.digest)
      return this.#lose({
        code,
        what: 'is not the one in this committee file; get the current file',
      });
    if (replica !== this.replica) this.backOff.end();
    this.replica = replica;
    this.#clock = new IssuerClock(Math.min(time, 2 ** 40));
    this.fault = undefined;
    this.behind = false;
    this.#endDial?.();
  }

  /** A claim that does not hold costs the issuer its socket, so it gets one try for each dial. */
  async #follow(claimed: number): Promise<void> {
    const line = this.#line;
    this.#following = true;
    this.fault = this.#error({ code: 'timeout', what: `has not shown its epoch ${claimed}` });
    this.#beginDial();
    try {
      await this.terms.follow(claimed, async (request) => {
        if (this.#line !== line) throw this.#error(CLOSED);
        const answer = await this.ask('certificates', request, PATIENCE, 0);
        if ('reply' in answer) return answer.reply;
        throw answer instanceof QuorateError ? answer : reported(this.issuer, answer);
      });
      this.close();
    } catch (cause) {
      if (this.#line !== line) return;
      const { code, message } = cause as QuorateError;
      this.#lose({
        code: code === 'busy' || code === 'timeout' ? code : 'invalid-committee',
        what: `did not prove its epoch ${claimed}: ${message.replace(/\.$/, '')}`,
        cause,
      });
    }
  }

  #error({ code, what, cause }: Loss): QuorateError {
    return new QuorateError(code, `Issuer ${this.issuer} ${what}.`, { issuer: this.issuer, cause });
  }
}
