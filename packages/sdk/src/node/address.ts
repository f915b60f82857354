import { isIP } from 'node:net';

import { parseAddress, subscriberOf } from '../runtime/network.js';

export function isLoopback(host: string): boolean {
  if (isIP(host) === 0) return host.toLowerCase() === 'localhost';
  return parseAddress(host).range() === 'loopback';
}

/** The address that the nearest proxy saw. Earlier entries are the client's own words. */
export function forwardedAddress(header: string | string[] | undefined): string | undefined {
  const entry = [header].flat().join().split(',').at(-1)?.trim() ?? '';
  // Some proxies add the client's port.
  const address = entry.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
  return isIP(address) === 0 ? undefined : address;
}

/**
 * What limits count by: an IPv4 address, or the /64 that one IPv6 subscriber has at least.
 * It is always a new string, since a slice of a header would keep the whole header in memory.
 */
export function networkOf(address: string): string {
  // A socket that has closed has no address.
  return isIP(address) === 0 ? '' : subscriberOf(address);
}
