import { toHex } from '../runtime/text.js';
import { QuorateError, type ErrorCode } from '../runtime/errors.js';
import { isExposed } from '../protocol/addresses.js';
import { BackOff } from './back-off.js';
import type { AskCertificates, Epoch } from '../protocol/chain.js';
import { IssuerClock } from './clock.js';
import {
  cancellation,
  type FailureFrame,
  type GreetingFrame,
  type ReplyFrame,
  type RequestFrame,
} from '../protocol/frames.js';
import type { Claim } from './history.js';
import { FrameSocket, SILENT, type SocketFault } from './socket.js';

export interface Failure {
  error: QuorateError;
  /** The signers that the issuer holds responsible, if the failure is its own report. */
  blamed?: readonly number[];
  /** A new socket may cure it, and one is being dialled. */
  stale?: boolean | undefined;
}

/** A request frame before it is sent. */
export type Question = Pick<RequestFrame, 'type' | 'request' | 'proof'>;

/** What an issuer said to a request, or what the wallet saw go wrong instead. */
export type Answer = { reply: Uint8Array } | Failure;

/** For a greeting or a page of certificates. */
const PATIENCE = 10_000;
/** For a greeting, while the issuer has other addresses to try. */
const SHORT_PATIENCE = 2_500;
/** A socket that has been silent for longer is quicker to replace than to test. */
const MAX_IDLE = 60_000;

/** An issuer that fails to prove its epoch in one of these ways may still be honest. */
const NO_FALSE_CLAIM: ErrorCode[] = ['busy', 'timeout', 'unsupported-version'];

const CLOSED: SocketFault = { code: 'closed', what: 'was disconnected' };

/** What the connections of one epoch share. */
export interface ConnectionOptions {
  epoch: Epoch;
  allowPlainWs: boolean;
  /** Moves to the epoch that an issuer claims, which retires the connection, or throws. */
  follow(claimed: Claim, ask: AskCertificates): Promise<void>;
}

/** The wallet's socket to one issuer in one epoch, at whichever of its addresses works. */
export class Connection {
  /** Why the connection is not ready. */
  fault: QuorateError | undefined;
  /** Whether the fault is one that an issuer has while it enters the epoch. */
  isLagging = false;
  /** Settles, and never rejects, when the issuer has greeted, handed out its chain or failed to. */
  dialling: Promise<void> | undefined;
  /** When the last dial began, by `performance.now()`. */
  dialledAt = -Infinity;
  /** The replica that last greeted, by its own word, since a proxy may stand before several. */
  replica = 1;
  readonly backOff = new BackOff();

  #socket: FrameSocket | undefined;
  #clock: IssuerClock | undefined;
  /** Counts on from a random address, which spreads wallets over the replicas. */
  #nextAddress: number;
  /** Addresses that the dial in progress has yet to try. */
  #untried = 0;
  #endDial: (() => void) | undefined;
  #following = false;
  #retired = false;
  #nextId = 0;
  readonly #waiting = new Map<number, { type: string; settle(answer: Answer): void }>();

  constructor(
    readonly issuer: number,
    readonly addresses: readonly string[],
    private readonly options: ConnectionOptions,
  ) {
    this.#nextAddress = Math.floor(Math.random() * addresses.length);
  }

  get ready(): boolean {
    return this.#socket !== undefined && this.dialling === undefined;
  }

  /** How many seconds the issuer's clock is ahead of ours. */
  get clockOffset(): number {
    return this.#clock?.offset ?? 0;
  }

  /** Replaces an idle socket that may have died, or whose greeting no longer tells the time. */
  renew(): void {
    if (!this.#socket || !this.ready || this.#waiting.size > 0) return;
    if (this.#clock?.isInDoubt || performance.now() - this.#socket.heardAt > MAX_IDLE)
      this.#disconnect({ ...SILENT, stale: true });
  }

  /** Opens a socket, unless one is open or opening. */
  dial(): void {
    if (this.#socket || this.#retired) return;
    this.dialledAt = performance.now();
    this.fault = this.#error(SILENT);
    this.isLagging = false;
    this.#untried = this.addresses.length;
    this.#beginDial();
    this.#tryNext();
  }

  /** Sends a request, and waits `patience` plus `grace` milliseconds for the answer, unless `cancelled`. */
  ask(
    question: Question,
    patience: number,
    grace: number,
    cancelled?: Promise<void>,
  ): Promise<Answer> {
    const { type } = question;
    const socket = this.ready || type === 'certificates' ? this.#socket : undefined;
    if (!socket) return Promise.resolve({ error: this.fault ?? this.#error(CLOSED) });
    // 0 is the socket's own.
    const id = (this.#nextId = (this.#nextId % 0xffffffff) + 1);
    const heardBefore = socket.framesHeard;
    return new Promise((resolve) => {
      const settle = (answer: Answer): void => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        resolve(answer);
      };
      const giveUp = (reason: SocketFault): void => {
        if (!this.#waiting.has(id)) return;
        settle({ error: this.#error(reason) });
        // An enrolment that the wallet no longer needs still spares it one later.
        if (type !== 'enrolment' && type !== 'certificates') socket.send(cancellation(id));
      };
      const timer = setTimeout(() => {
        giveUp(SILENT);
        // A lost network gives no close event, so total silence is the only sign of it.
        const dispensable = this.#waiting.size === 0 || this.addresses.length > 1;
        if (socket.framesHeard === heardBefore && dispensable) this.#disconnect(SILENT);
      }, patience + grace);
      void cancelled?.then(() => giveUp({ code: 'closed', what: 'was not waited for' }));
      this.#waiting.set(id, { type, settle });
      socket.send({ ...question, id, patience });
      if (this.ready) socket.watch();
    });
  }

  /** Gives up on a replica that answers but cannot work. The next dial goes to another. */
  abandonReplica(replica: number): void {
    if (this.ready && this.replica === replica)
      this.#disconnect({ code: 'unreachable', what: `has a failing replica ${replica}` });
  }

  /** Ends all requests. A dial goes on, since this issuer may know of a still later epoch. */
  retire(): void {
    this.#retired = true;
    if (!this.dialling) return this.close();
    for (const waiter of this.#waiting.values())
      if (waiter.type !== 'certificates') waiter.settle({ error: this.#error(CLOSED) });
  }

  close(): void {
    this.#retired = true;
    this.#untried = 0;
    this.#disconnect(CLOSED);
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
    const url = this.addresses[this.#nextAddress++ % this.addresses.length] as string;
    this.#untried--;
    try {
      if (!this.options.allowPlainWs && isExposed(url)) {
        const what = `has the unencrypted address ${url}; use wss://, or pass allowPlainWs on a private network`;
        return this.#disconnect({ code: 'invalid-committee', what });
      }
      this.#socket = new FrameSocket(url, this.#untried ? SHORT_PATIENCE : PATIENCE, {
        greeted: (greeting) => this.#greeted(greeting),
        answered: (answer) => this.#answered(answer),
        failed: (reason) => this.#disconnect(reason),
      });
    } catch (cause) {
      return this.#disconnect({ code: 'unreachable', what: `cannot be dialled at ${url}`, cause });
    }
  }

  #answered(answer: ReplyFrame | FailureFrame): void {
    const waiter = this.#waiting.get(answer.id);
    if (!waiter) return;
    this.backOff.noteAnswer();
    if (answer.type === 'reply') {
      if (waiter.type !== 'offer') this.backOff.relax();
      return waiter.settle(answer);
    }
    const { code, reason, blamed, wait } = answer;
    const message = `Issuer ${this.issuer} ${code === 'refused' ? code : 'reports'}: ${reason}`;
    const error = new QuorateError(code, message, { issuer: this.issuer });
    if (code === 'busy') this.backOff.begin(error, wait);
    waiter.settle({ error, blamed });
  }

  /** Closes the socket and fails all that waits on it. A dial moves on to the next address. */
  #disconnect(reason: SocketFault): void {
    const error = (this.fault = this.#error(reason));
    this.isLagging ||= reason.isLagging === true;
    this.#socket?.close();
    this.#socket = undefined;
    this.#following = false;
    for (const waiter of this.#waiting.values()) waiter.settle({ error, stale: reason.stale });
    if (this.#untried > 0) this.#tryNext();
    else this.#endDial?.();
    if (reason.stale) this.dial();
  }

  #greeted({ issuer, replica, epoch, committee, time }: GreetingFrame): void {
    // The chain that is being fetched ends at the issuer's newest epoch, however often it greets.
    if (this.#following) return;
    const own = this.options.epoch;
    if (epoch > own.epoch) return void this.#follow(epoch, toHex(committee));
    if (this.#retired) return this.close();
    const code = 'invalid-committee';
    if (epoch < own.epoch || issuer === 0)
      return this.#disconnect({
        code,
        what: `does not sign in epoch ${own.epoch}`,
        isLagging: true,
      });
    const isListed = issuer === this.issuer && this.addresses[replica - 1] !== undefined;
    if (!isListed || toHex(committee) !== own.digest)
      return this.#disconnect({
        code,
        what: 'is not the one in this committee file; get the current file',
      });
    if (replica !== this.replica) this.backOff.end();
    this.replica = replica;
    this.#clock = new IssuerClock(Math.min(time, 2 ** 40));
    this.fault = undefined;
    this.isLagging = false;
    this.#endDial?.();
  }

  /** A claim that does not hold costs the issuer its socket, so it gets one try for each dial. */
  async #follow(claimed: number, digest: string): Promise<void> {
    const socket = this.#socket;
    this.#following = true;
    this.fault = this.#error({ code: 'timeout', what: `has not shown its epoch ${claimed}` });
    this.#beginDial();
    try {
      await this.options.follow({ epoch: claimed, digest }, async (request) => {
        if (this.#socket !== socket) throw this.#error(CLOSED);
        const answer = await this.ask({ type: 'certificates', request }, PATIENCE, 0);
        if ('reply' in answer) return answer.reply;
        throw answer.error;
      });
      this.close();
    } catch (cause) {
      if (this.#socket !== socket) return;
      const { code, message } = cause as QuorateError;
      this.#disconnect({
        code: NO_FALSE_CLAIM.includes(code) ? code : 'invalid-committee',
        what: `did not prove its epoch ${claimed}: ${message.replace(/\.$/, '')}`,
        cause,
      });
    }
  }

  #error({ code, what, cause }: SocketFault): QuorateError {
    return new QuorateError(code, `Issuer ${this.issuer} ${what}.`, { issuer: this.issuer, cause });
  }
}
