import ipaddr from 'ipaddr.js';

/** Node allows more characters in a zone than the parser does. */
export const parseAddress = (address: string): ipaddr.IPv4 | ipaddr.IPv6 =>
  ipaddr.process(address.replace(/%.*/, ''));

/** An IPv4 address, or the /64 that one IPv6 subscriber has at least. */
export function subscriberOf(address: string): string {
  const parsed = parseAddress(address);
  if (parsed instanceof ipaddr.IPv4) return parsed.toString();
  return `${parsed.toNormalizedString().split(':', 4).join(':')}::/64`;
}
