import { equalBytes, type QuorateError } from '@quorate/sdk/internal/runtime';

import { MAX_MESSAGE_BYTES, MAX_WATCHES, type Request } from './frames.js';
import { RelaySocket } from './socket.js';
import { WakeThrottle } from './wake-throttle.js';

// All in milliseconds.
const HEARTBEAT = 15_000;
const FIRST_BACK_OFF = 100;
const MAX_BACK_OFF = 30_000;
/** A socket that lasted this long was stable, so the back-off starts afresh. */
const STABLE_AFTER = 5000;
const RETRY_REFUSED = 2000;
const MAX_RENEWAL = 6 * 3_600_000;
const CLOSE_WAIT = 2000;

type TimerName = 'connect' | 'renew' | 'retry' | 'close';

/** What an engine needs of a relay. */
export type RelayLink = Pick<RelayClient, keyof RelayClient>;

/** `heartbeat` is how many milliseconds the relay may take to reply. */
export function connectRelay(
  url: string,
  onChange: () => void,
  heartbeat = HEARTBEAT,
): RelayClient {
  return new RelayClient(url, new WakeThrottle(onChange), heartbeat);
}

/**
 * A connection to a relay, which keeps the latest message of each box. A box is named by 32 bytes,
 * in hex. No method throws or waits: the connection comes back by itself, and posts and watches again.
 */
export class RelayClient {
  /** Set while the relay speaks a version that we do not. */
  fault: QuorateError | undefined;
  /** Whether the last attempt to connect has failed. */
  isUnreachable = false;
  readonly #posts = new Map<string, { message: Uint8Array; isDelivered: boolean }>();
  /** The box that was read longest ago comes first. */
  readonly #watched = new Map<string, Uint8Array | undefined>();
  /** What the present socket has been asked to watch, and what it has yet to be sent. */
  readonly #requested = new Set<string>();
  /** The watches that it has answered, and those whose answer someone waits for. */
  readonly #answered = new Set<string>();
  readonly #awaited = new Set<string>();
  readonly #unsent = {
    unwatch: new Set<string>(),
    post: new Set<string>(),
    watch: new Set<string>(),
  };
  readonly #timers = new Map<TimerName, ReturnType<typeof setTimeout>>();
  #socket: RelaySocket | undefined;
  #backOff = FIRST_BACK_OFF;
  #closed = false;

  constructor(
    private readonly url: string,
    private readonly throttle: WakeThrottle,
    private readonly heartbeat: number,
  ) {}

  get connected(): boolean {
    return !this.#closed && this.#socket?.isOpen === true;
  }

  /** Makes this the box's message. */
  post(box: string, message: Uint8Array): void {
    if (this.#closed) return;
    // One that is too large is never delivered. Sending it would cost every other box the socket.
    if (message.length > MAX_MESSAGE_BYTES) return void this.#posts.delete(box);
    this.#posts.set(box, { message: new Uint8Array(message), isDelivered: false });
    this.#unsent.post.add(box);
    this.throttle.onPost();
    this.#flush();
  }

  /** Whether the relay has confirmed that it holds the message last posted. */
  isDelivered(box: string): boolean {
    return this.#posts.get(box)?.isDelivered === true;
  }

  /** The latest message heard of. The first call starts watching the box. */
  read(box: string): Uint8Array | undefined {
    const message = this.#watched.get(box);
    if (this.#closed) return message;
    const isNew = !this.#watched.delete(box);
    this.#watched.set(box, message);
    if (isNew) this.#watch(box);
    return message;
  }

  /** Whether the relay has answered for a box that is read, so that silence means it is empty. */
  isKnown(box: string): boolean {
    if (this.#answered.has(box)) return true;
    if (this.#watched.has(box)) this.#awaited.add(box);
    return false;
  }

  /** Gives unconfirmed posts a moment to leave, and closes. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.throttle.cancel();
    if (!this.#socket || this.#isAllDelivered) this.#disconnect();
    else this.#after('close', CLOSE_WAIT, () => this.#disconnect());
  }

  get #isAllDelivered(): boolean {
    return [...this.#posts.values()].every(({ isDelivered }) => isDelivered);
  }

  /** Each false acceptance makes the chooser watch one more box, so old ones must give way. */
  #watch(box: string): void {
    this.#unsent.watch.add(box);
    if (this.#watched.size > MAX_WATCHES) {
      const oldest = this.#watched.keys().next().value as string;
      for (const boxes of [this.#watched, this.#unsent.watch, this.#answered, this.#awaited])
        boxes.delete(oldest);
      if (this.#requested.has(oldest)) this.#unsent.unwatch.add(oldest);
    }
    this.#flush();
  }

  #flush(): void {
    const socket = this.#socket;
    if (!socket) return this.#timers.has('connect') ? undefined : this.#connect();
    for (const kind of ['unwatch', 'post', 'watch'] as const) {
      for (const box of this.#unsent[kind]) {
        if (!socket.hasRoom) return;
        this.#unsent[kind].delete(box);
        if (kind === 'watch') this.#requested.add(box);
        if (kind === 'unwatch') this.#requested.delete(box);
        const message = this.#posts.get(box)?.message;
        if (kind !== 'post') socket.send({ kind, box });
        else if (message) socket.send({ kind, box, message });
      }
    }
  }

  #connect(): void {
    const began = performance.now();
    let wasOpen = false;
    const onEnd = (fault?: QuorateError): void => {
      const hasChanged = wasOpen || !this.isUnreachable || fault?.code !== this.fault?.code;
      [this.fault, this.isUnreachable] = [fault, !wasOpen];
      if (wasOpen && performance.now() - began > STABLE_AFTER) this.#backOff = FIRST_BACK_OFF;
      this.#disconnect();
      if (this.#closed) return;
      if (hasChanged) this.throttle.wake();
      this.#after('connect', this.#backOff * (0.5 + Math.random() / 2), () => this.#connect());
      this.#backOff = Math.min(2 * this.#backOff, MAX_BACK_OFF);
    };
    try {
      this.#socket = new RelaySocket(this.url, this.heartbeat, {
        onWelcome: (age) => {
          [wasOpen, this.fault, this.isUnreachable] = [true, undefined, false];
          this.#unsent.watch = new Set(this.#watched.keys());
          this.#renew(Math.min((Math.max(age, 1) * 1000) / 4, MAX_RENEWAL));
          this.#wake();
        },
        onAnswer: (request, accepted) => this.#onAnswer(request, accepted),
        onMessage: (box, message) => this.#onMessage(box, message),
        onEnd,
      });
    } catch {
      onEnd();
    }
  }

  /** Posts everything again, now and at this interval. */
  #renew(interval: number): void {
    for (const box of this.#posts.keys()) this.#unsent.post.add(box);
    this.#after('renew', interval, () => this.#renew(interval));
    this.#flush();
  }

  #onAnswer(request: Request, accepted: boolean): void {
    const post = request.kind === 'post' ? this.#posts.get(request.box) : undefined;
    if (request.kind === 'post' && post?.message === request.message) {
      if (accepted && !post.isDelivered) this.#wake();
      post.isDelivered = accepted;
      if (!accepted) this.#after('retry', RETRY_REFUSED, () => this.#retry());
    }
    // The relay sends a box's message before it answers the watch.
    if (request.kind === 'watch' && this.#watched.has(request.box)) {
      this.#answered.add(request.box);
      if (this.#awaited.delete(request.box)) this.#wake();
    }
    if (this.#closed && this.#isAllDelivered) this.#disconnect();
    else this.#flush();
  }

  #retry(): void {
    for (const [box, { isDelivered }] of this.#posts) if (!isDelivered) this.#unsent.post.add(box);
    this.#flush();
  }

  #onMessage(box: string, message: Uint8Array): void {
    const known = this.#watched.get(box);
    if (!this.#watched.has(box) || (known && equalBytes(known, message))) return;
    this.#watched.set(box, message);
    this.#wake();
  }

  #wake(): void {
    if (!this.#closed) this.throttle.wake();
  }

  /** Does nothing if that timer is running already. */
  #after(name: TimerName, delay: number, work: () => void): void {
    if (this.#timers.has(name)) return;
    const timer = setTimeout(() => {
      this.#timers.delete(name);
      work();
    }, delay);
    this.#timers.set(name, timer);
  }

  #disconnect(): void {
    this.#socket?.close();
    this.#socket = undefined;
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#timers.clear();
    this.#requested.clear();
    this.#answered.clear();
    this.#unsent.unwatch.clear();
    // The relay may have restarted, and it keeps messages only in memory.
    for (const post of this.#posts.values()) post.isDelivered = false;
  }
}
