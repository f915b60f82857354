import { BlockList, isIP } from 'node:net';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  const family = isIP(host);
  if (family === 0) return host.toLowerCase() === 'localhost';
  return LOOPBACK.check(host, family === 4 ? 'ipv4' : 'ipv6');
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
  if (isIP(address) !== 6) return address.split('.').map(Number).join('.');
  // URL writes every form as hexadecimal groups, with at most one `::`.
  const canonical = new URL(`ws://[${address.replace(/%.*/, '')}]`).hostname.slice(1, -1);
  const [head = [], tail = []] = canonical
    .split('::')
    .map((part) => (part === '' ? [] : part.split(':').map((group) => parseInt(group, 16))));
  const groups = [...head, ...Array<number>(8 - head.length - tail.length).fill(0), ...tail];
  if (groups.slice(0, 6).join() === '0,0,0,0,0,65535') {
    return groups
      .slice(6)
      .flatMap((group) => [group >> 8, group & 255])
      .join('.');
  }
  const prefix = groups.slice(0, 4).map((group) => group.toString(16));
  return `${prefix.join(':')}::/64`;
}
