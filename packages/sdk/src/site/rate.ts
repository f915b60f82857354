// Limits the rate of each address and each open request. The count is in the store, so that it holds for serverless functions too.

import ipaddr from 'ipaddr.js';

import { invalid } from '../runtime/errors.js';
import { subscriberOf } from '../runtime/network.js';
import { usingStore, type RequestStore } from '../verifier/request-store.js';
import { Refusal } from './refusal.js';
import { nameOf } from './secrets.js';

const MINUTE_MS = 60_000;
const ANSWERS_PER_MINUTE = 10;

export class RateLimit {
  /** A store cannot count atomically, so one address's calls take turns here. */
  readonly #turns = new Map<string, Promise<void>>();

  constructor(
    private readonly origin: string,
    private readonly store: RequestStore,
    private readonly perMinute: number,
  ) {}

  async take(step: string, address: string): Promise<void> {
    await this.#take(`${step} ${await nameOf('address', networkOf(address))}`, this.perMinute);
  }

  /** Not by address: any page could use that up for all who share its visitor's network. */
  takeAnswer(state: string): Promise<void> {
    return this.#take(`response ${state}`, ANSWERS_PER_MINUTE);
  }

  async #take(name: string, perMinute: number): Promise<void> {
    const key = `${this.origin} rate ${name}`;
    const count = (): Promise<void> =>
      usingStore('requests', undefined, () => this.#count(key, perMinute));
    const turn = this.#turns.get(key)?.then(count, count) ?? count();
    this.#turns.set(key, turn);
    try {
      await turn;
    } finally {
      if (this.#turns.get(key) === turn) this.#turns.delete(key);
    }
  }

  /** A token bucket, kept as the time at which it is full again. */
  async #count(key: string, perMinute: number): Promise<void> {
    const [stored, now] = [Number((await this.store.get(key)) ?? 0), Date.now()];
    // Only a clock that has since been set back writes a time so far ahead.
    const fullAt =
      (stored > now + 2 * MINUTE_MS ? now : Math.max(stored, now)) + MINUTE_MS / perMinute;
    const wait = Math.floor(fullAt - now - MINUTE_MS);
    if (wait > 0) throw new Refusal(429, 'busy', { 'Retry-After': String(Math.ceil(wait / 1000)) });
    await this.store.add(key, String(fullAt), fullAt);
  }
}

/** Some proxies add a port. Anything else, such as a whole X-Forwarded-For, is the visitor's to choose. */
function networkOf(address: string): string {
  const bare = address.trim().replace(/^([\d.]+):\d+$|^\[(.+)\](?::\d+)?$/, '$1$2');
  if (ipaddr.isValid(bare)) return subscriberOf(bare);
  throw invalid(
    "The visitor's address must be one IP address, as your host sets it, and not a list.",
  );
}
