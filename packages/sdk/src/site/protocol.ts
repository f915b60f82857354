// What a site's page, its server and a wallet agree on.

import { LOOPBACK } from '../protocol/addresses.js';
import { QuorateError } from '../runtime/errors.js';

export const BASE = '/.well-known/quorate/';
export const RESPONSE_PATH = `${BASE}response`;
/** Before the digest of a revocation list, which a link has no room for. */
export const LIST_PATH = `${BASE}list/`;
export const ROUTE = '#/present';
/** On which the return page tells the site's other tabs how a request has ended. */
export const CHANNEL = 'quorate-site';
/** Tell an opener that it can see the wallet's window, and that the window is about to leave. */
export const OPENED = 'quorate:opened';
export const ANSWERED = 'quorate:answered';
/** In characters. Not every browser opens a longer address. */
export const MAX_FRAGMENT = 2 ** 16;

export const MODES = ['popup', 'redirect'] as const;

/** How a page sends the visitor to the wallet. */
export type Mode = (typeof MODES)[number];

/** The server's reply to a page that asks. */
export interface Started {
  state: string;
  fragment: string;
  /** After these, no answer can come. */
  seconds: number;
}

/** A request as it travels in the wallet's address. */
export interface Link {
  origin: string;
  state: string;
  json: string;
}

export function writeLink({ origin, state, json }: Link): string {
  const uri = origin + RESPONSE_PATH;
  const fields = { client_id: `redirect_uri:${uri}`, response_uri: uri, state, request: json };
  return `${ROUTE}?${new URLSearchParams(fields).toString()}`;
}

/** Anyone can write a link, so its origin counts only because the answer goes nowhere else. */
export function readLink(fragment: string): Link {
  if (fragment.length > MAX_FRAGMENT) throw unusable('is too long');
  const fields = new URLSearchParams(fragment.slice(ROUTE.length));
  const field = (name: string): string => {
    const [value, ...more] = fields.getAll(name);
    if (value && more.length === 0) return value;
    throw unusable(`must have one ${name}`);
  };
  const uri = field('response_uri');
  const origin = secureUrl(uri)?.origin;
  // Another page of the site might show a post to whoever wrote the link.
  if (!origin || uri !== origin + RESPONSE_PATH)
    throw unusable(`must send the answer over https to ${RESPONSE_PATH}`);
  if (field('client_id') !== `redirect_uri:${uri}`)
    throw unusable('names one site and sends the answer to another');
  return { origin, state: field('state'), json: field('request') };
}

/** The address, if it is https, or http on this machine. */
export function secureUrl(text: unknown): URL | undefined {
  if (typeof text !== 'string' || !URL.canParse(text)) return undefined;
  const url = new URL(text);
  const isLocal = url.protocol === 'http:' && LOOPBACK.test(url.hostname);
  return url.protocol === 'https:' || isLocal ? url : undefined;
}

/** Comparing origins would let `blob:` addresses pass. */
export function isPageOf(origin: string, address: unknown): address is string {
  return typeof address === 'string' && address.startsWith(`${origin}/`);
}

function unusable(fault: string): QuorateError {
  return new QuorateError('malformed', `The link with the site's request ${fault}.`);
}
