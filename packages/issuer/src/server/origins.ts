import { isLoopback } from '@quorate/sdk/internal/node';
import type { QuorateError } from '@quorate/sdk/internal/runtime';

import { invalid } from '../errors.js';

/** A name or an IP address. The URL parser lets through much more, such as commas and quotes. */
const HOST = /^([\w-]+\.)*[\w-]+\.?$|^\[[\da-f:]+\]$/;
/** No page has these, nor a misspelt `https`. Extensions and apps have schemes of their own. */
const PAGELESS_SCHEME = /^(?!https?:)([htps]+|wss?|ftps?|file|blob|data|about|javascript):$/;

/** Turns an origin as people type it into what browsers send in the Origin header. */
export function readOrigin(typed: unknown, index: number): string {
  const refusal = (problem: string): QuorateError => invalid(`origins[${index}] ${problem}`);
  const text = typeof typed === 'string' ? typed.trim() : '';
  if (text.includes('*'))
    throw refusal('has a wildcard. List each site, or leave origins out to allow any.');
  if (/[\s,;]/.test(text))
    throw refusal(
      'has a comma, a semicolon or a space. Give each site as its own entry, without them.',
    );
  const url = text.includes('://') ? URL.parse(text) : withScheme(text);
  if (!url || !isPageAddress(url))
    throw refusal("is not a page's origin. Write it like https://wallet.example.");
  // Not `url.origin`, which is "null" for a browser extension.
  const origin = `${url.protocol}//${url.host.toLowerCase()}`;
  if (url.pathname.length > 1 || url.search || url.hash || url.username || url.password)
    throw refusal(`is more than an origin. To allow that whole site, write ${origin}.`);
  return origin;
}

function isPageAddress({ protocol, hostname, port }: URL): boolean {
  // Any site can make a page whose origin is "null". The others are what a broken scheme leaves.
  const isMistaken = ['null', 'http', 'https'].includes(hostname) || port === '0';
  return HOST.test(hostname) && !PAGELESS_SCHEME.test(protocol) && !isMistaken;
}

function withScheme(text: string): URL | null {
  const plain = URL.parse(`http://${text}`);
  const local = plain && isLoopback(plain.hostname.replace(/^\[|\]$/g, ''));
  return local ? plain : URL.parse(`https://${text}`);
}
