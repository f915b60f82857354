import { equalBytes } from '@quorate/sdk/internal/runtime';

import { MAX_WATCHES, type Request } from './frames.js';
import { Line } from './line.js';
import { MAX_MESSAGE_BYTES, type Mailboxes } from './mailboxes.js';
import { News } from './news.js';

// All in milliseconds.
const HEARTBEAT = 15_000;
const FIRST_BACK_OFF = 100;
const MAX_BACK_OFF = 30_000;
/** A line that lasted this long was sound, so the back-off starts afresh. */
const SOUND_LINE = 5000;
const RETRY_REFUSED = 2000;
const MAX_RENEWAL = 6 * 3_600_000;
const FAREWELL = 2000;

type Occasion = 'dial' | 'renew' | 'retry' | 'farewell';

/** `heartbeat` is how many milliseconds the relay may take to reply. */
export function connectRelay(url: string, onNews: () => void, heartbeat = HEARTBEAT): Mailboxes {
  return new Client(url, new News(onNews), heartbeat);
}

class Client implements Mailboxes {
  readonly #posts = new Map<string, { message: Uint8Array; isDelivered: boolean }>();
  /** The box that was read longest ago comes first. */
  readonly #watched = new Map<string, Uint8Array | undefined>();
  /** What the present line has been asked to watch, and what it has yet to be told. */
  readonly #told = new Set<string>();
  readonly #due = { unwatch: new Set<string>(), post: new Set<string>(), watch: new Set<string>() };
  readonly #timers = new Map<Occasion, ReturnType<typeof setTimeout>>();
  #line: Line | undefined;
  #backOff = FIRST_BACK_OFF;
  #closed = false;

  constructor(
    private readonly url: string,
    private readonly news: News,
    private readonly heartbeat: number,
  ) {}

  get connected(): boolean {
    return !this.#closed && this.#line?.isOpen === true;
  }

  post(box: string, message: Uint8Array): void {
    if (this.#closed) return;
    // One that is too large is never delivered. Sending it would cost every other box the line.
    if (message.length > MAX_MESSAGE_BYTES) return void this.#posts.delete(box);
    this.#posts.set(box, { message: new Uint8Array(message), isDelivered: false });
    this.#due.post.add(box);
    this.news.expect();
    this.#advance();
  }

  isDelivered(box: string): boolean {
    return this.#posts.get(box)?.isDelivered === true;
  }

  read(box: string): Uint8Array | undefined {
    const message = this.#watched.get(box);
    if (this.#closed) return message;
    const isNew = !this.#watched.delete(box);
    this.#watched.set(box, message);
    if (isNew) this.#watch(box);
    return message;
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.news.cancel();
    if (!this.#line || this.#isAllDelivered) this.#hangUp();
    else this.#after('farewell', FAREWELL, () => this.#hangUp());
  }

  get #isAllDelivered(): boolean {
    return [...this.#posts.values()].every(({ isDelivered }) => isDelivered);
  }

  /** Each false acceptance makes the chooser watch one more box, so old ones must give way. */
  #watch(box: string): void {
    this.#due.watch.add(box);
    if (this.#watched.size > MAX_WATCHES) {
      const oldest = this.#watched.keys().next().value as string;
      this.#watched.delete(oldest);
      this.#due.watch.delete(oldest);
      if (this.#told.has(oldest)) this.#due.unwatch.add(oldest);
    }
    this.#advance();
  }

  #advance(): void {
    const line = this.#line;
    if (!line) return this.#timers.has('dial') ? undefined : this.#dial();
    for (const kind of ['unwatch', 'post', 'watch'] as const) {
      for (const box of this.#due[kind]) {
        if (!line.hasRoom) return;
        this.#due[kind].delete(box);
        if (kind === 'watch') this.#told.add(box);
        if (kind === 'unwatch') this.#told.delete(box);
        const message = this.#posts.get(box)?.message;
        if (kind !== 'post') line.send({ kind, box });
        else if (message) line.send({ kind, box, message });
      }
    }
  }

  #dial(): void {
    const began = performance.now();
    let wasOpen = false;
    const onEnd = (): void => {
      if (wasOpen && performance.now() - began > SOUND_LINE) this.#backOff = FIRST_BACK_OFF;
      this.#hangUp();
      if (this.#closed) return;
      if (wasOpen) this.news.announce();
      this.#after('dial', this.#backOff * (0.5 + Math.random() / 2), () => this.#dial());
      this.#backOff = Math.min(2 * this.#backOff, MAX_BACK_OFF);
    };
    try {
      this.#line = new Line(this.url, this.heartbeat, {
        onWelcome: (age) => {
          wasOpen = true;
          this.#due.watch = new Set(this.#watched.keys());
          this.#renew(Math.min((Math.max(age, 1) * 1000) / 4, MAX_RENEWAL));
          this.#announce();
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
    for (const box of this.#posts.keys()) this.#due.post.add(box);
    this.#after('renew', interval, () => this.#renew(interval));
    this.#advance();
  }

  #onAnswer(request: Request, accepted: boolean): void {
    const post = request.kind === 'post' ? this.#posts.get(request.box) : undefined;
    if (request.kind === 'post' && post?.message === request.message) {
      if (accepted && !post.isDelivered) this.#announce();
      post.isDelivered = accepted;
      if (!accepted) this.#after('retry', RETRY_REFUSED, () => this.#retry());
    }
    if (this.#closed && this.#isAllDelivered) this.#hangUp();
    else this.#advance();
  }

  #retry(): void {
    for (const [box, { isDelivered }] of this.#posts) if (!isDelivered) this.#due.post.add(box);
    this.#advance();
  }

  #onMessage(box: string, message: Uint8Array): void {
    const known = this.#watched.get(box);
    if (!this.#watched.has(box) || (known && equalBytes(known, message))) return;
    this.#watched.set(box, message);
    this.#announce();
  }

  #announce(): void {
    if (!this.#closed) this.news.announce();
  }

  /** Does nothing if that timer is running already. */
  #after(occasion: Occasion, delay: number, work: () => void): void {
    if (this.#timers.has(occasion)) return;
    const timer = setTimeout(() => {
      this.#timers.delete(occasion);
      work();
    }, delay);
    this.#timers.set(occasion, timer);
  }

  #hangUp(): void {
    this.#line?.close();
    this.#line = undefined;
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#timers.clear();
    this.#told.clear();
    this.#due.unwatch.clear();
    // The relay may have restarted, and it keeps messages only in memory.
    for (const post of this.#posts.values()) post.isDelivered = false;
  }
}
