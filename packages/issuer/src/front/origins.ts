import { QuorateError } from '@quorate/sdk/internal';

import { isLoopback } from './address.js';

/** Turns origins as people type them into what browsers send in the Origin header. */
export function readOrigins(origins: unknown): Set<string> {
  if (!Array.isArray(origins)) {
    const message = 'origins must be a list, such as ["https://wallet.example"].';
    throw new QuorateError('invalid-argument', message);
  }
  return new Set(Array.from(origins, readOrigin));
}

function readOrigin(typed: unknown, index: number): string {
  const invalid = (problem: string): QuorateError =>
    new QuorateError('invalid-argument', `origins[${index}] ${problem}`);
  const text = typeof typed === 'string' ? typed.trim() : '';
  if (text.includes('*'))
    throw invalid('has a wildcard. List each site, or leave origins out to allow any.');
  const url = text.includes('://') ? parse(text) : withScheme(text);
  // Any site can make a page whose origin is "null".
  if (!url?.host || url.host === 'null' || /^wss?:$/.test(url.protocol))
    throw invalid("is not a page's origin. Write it like https://wallet.example.");
  // Not `url.origin`, which is "null" for a browser extension.
  const origin = `${url.protocol}//${url.host.toLowerCase()}`;
  if (url.pathname.length > 1 || url.search || url.hash || url.username || url.password)
    throw invalid(`is more than an origin. To allow that whole site, write ${origin}.`);
  return origin;
}

function withScheme(text: string): URL | undefined {
  const plain = parse(`http://${text}`);
  const local = plain && isLoopback(plain.hostname.replace(/^\[|\]$/g, ''));
  return local ? plain : parse(`https://${text}`);
}

function parse(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}
