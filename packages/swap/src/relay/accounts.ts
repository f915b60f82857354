// What each address uses of the relay.

import { isIP } from 'node:net';

import type { RelayLimits } from './limits.js';

export class Account {
  connections = 0;
  boxes = 0;
  bytes = 0;
  /** When its requests so far will have been paid for at the allowed rate. */
  #paidAt = 0;

  constructor(private readonly limits: RelayLimits) {}

  get isIdle(): boolean {
    return this.connections === 0 && this.boxes === 0 && this.#paidAt < performance.now();
  }

  /** Books one request, and gives the milliseconds that it must wait. */
  book(): number {
    const { rate, burst } = this.limits;
    const now = performance.now();
    this.#paidAt = Math.max(this.#paidAt, now) + 1000 / rate;
    return Math.max(0, this.#paidAt - now - (burst * 1000) / rate);
  }
}

export class Accounts {
  readonly #byNetwork = new Map<string, Account>();

  constructor(private readonly limits: RelayLimits) {}

  of(address: string): Account {
    const network = networkOf(address);
    const account = this.#byNetwork.get(network) ?? new Account(this.limits);
    this.#byNetwork.set(network, account);
    return account;
  }

  sweep(): void {
    for (const [network, { isIdle }] of this.#byNetwork)
      if (isIdle) this.#byNetwork.delete(network);
  }
}

/** The last entry of X-Forwarded-For, without any port. A client can write the earlier ones. */
export function lastForwarded(header: string | string[] | undefined): string | undefined {
  const entry = [header].flat().join().split(',').at(-1)?.trim() ?? '';
  const address = entry.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
  return isIP(address) === 0 ? undefined : address;
}

/** One subscriber has a whole /64 of IPv6. */
function networkOf(address: string): string {
  if (isIP(address) !== 6) return address.split('.').map(Number).join('.');
  const canonical = new URL(`ws://[${address.replace(/%.*/, '')}]`).hostname.slice(1, -1);
  const [head = [], tail = []] = canonical.split('::').map((part) => part.match(/\w+/g) ?? []);
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  const isMapped = groups.slice(0, 6).join(':') === '0:0:0:0:0:ffff';
  if (!isMapped) return groups.slice(0, 4).join(':');
  const halves = groups.slice(6).map((group) => parseInt(group, 16));
  return halves.flatMap((half) => [half >> 8, half & 255]).join('.');
}
