import type { CommitteeFile } from './file.js';

/** Matches a URL's `hostname` if it names this machine, where traffic needs no TLS. */
export const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** An issuer's addresses, in the order of its replicas' numbers. */
export function addressesOf({ url, replicas = [] }: CommitteeFile['issuers'][number]): string[] {
  return [url, ...replicas];
}

/** Whether tokens and replies would cross a network unencrypted. */
export function isExposed(address: string): boolean {
  const { protocol, hostname } = new URL(address);
  return protocol !== 'wss:' && !LOOPBACK.test(hostname);
}
