// Limits each address's rate. The count is in the store, so that it holds for serverless functions too.

import ipaddr from 'ipaddr.js';

import { subscriberOf } from '../runtime/network.js';
import { usingStore, type RequestStore } from '../verifier/request-store.js';
import { Refusal } from './refusal.js';
import { nameOf } from './secrets.js';

const MINUTE_MS = 60_000;

export class RateLimit {
  /** A store cannot count atomically, so one address's calls take turns here. */
  readonly #turns = new Map<string, Promise<void>>();

  constructor(
    private readonly origin: string,
    private readonly store: RequestStore,
    private readonly perMinute: number,
  ) {}

  async take(step: string, address: string): Promise<void> {
    const client = ipaddr.isValid(address) ? subscriberOf(address) : address;
    const key = `${this.origin} rate ${step} ${await nameOf('address', client)}`;
    const count = (): Promise<void> => usingStore('requests', undefined, () => this.#count(key));
    const turn = this.#turns.get(key)?.then(count, count) ?? count();
    this.#turns.set(key, turn);
    try {
      await turn;
    } finally {
      if (this.#turns.get(key) === turn) this.#turns.delete(key);
    }
  }

  /** A token bucket, kept as the time at which it is full again. */
  async #count(key: string): Promise<void> {
    const [stored, now] = [Number((await this.store.get(key)) ?? 0), Date.now()];
    // Only a clock that has since been set back writes a time so far ahead.
    const fullAt =
      (stored > now + 2 * MINUTE_MS ? now : Math.max(stored, now)) + MINUTE_MS / this.perMinute;
    const wait = Math.floor(fullAt - now - MINUTE_MS);
    if (wait > 0) throw new Refusal(429, 'busy', { 'Retry-After': String(Math.ceil(wait / 1000)) });
    await this.store.add(key, String(fullAt), fullAt);
  }
}
