import { expectOrigin } from '../credential/query.js';
import type { AbortOptions } from '../runtime/abort.js';
import { expectOptions, wrongType } from '../runtime/bytes.js';
import { invalid } from '../runtime/errors.js';
import { memoryRequestStore, type RequestStore } from '../verifier/request-store.js';
import {
  Verifier,
  type CreateRequestOptions,
  type Verified,
  type VerifierOptions,
} from '../verifier/verifier.js';
import { expectAskable, termsOf, type Openid4vpOptions } from './openid4vp/options.js';
import { secureUrl } from './protocol.js';

/** One thing that a site asks for, and what it does with the answer. `In` is the HTTP request, and `Out` takes cookies. */
export interface NamedRequest<In, Out> {
  /** What `verifier.createRequest` takes, or a function that gives it for each visitor. `expiresIn` is 600 unless given. */
  ask:
    | CreateRequestOptions
    | ((request: In) => CreateRequestOptions | Promise<CreateRequestOptions>);
  /** Runs once for each accepted answer, in an HTTP request from the browser that asked. Keep what you need in its session. */
  onVerified: (verified: Verified, request: In, response: Out) => unknown;
  /** Has the request asked by OpenID4VP, with `askByOpenid4vp` in place of `askWallet`. */
  openid4vp?: Openid4vpOptions | undefined;
}

/** What a site's server is given, with Fetch or with Express. */
export interface SiteOptions<In, Out> extends VerifierOptions {
  /** By the name that a page passes to `askWallet`. */
  requests: Record<string, NamedRequest<In, Out>>;
  /**
   * Names the visitor's session or account, which must then be the same when the answer comes. An `ask`
   * that takes the request needs it. `expressSite` has a default for `req.session`.
   */
  session?:
    | ((request: In) => string | null | undefined | Promise<string | null | undefined>)
    | undefined;
  /** How often one address may ask in a minute: 60 unless given. */
  perMinute?: number | undefined;
  /** The most bytes in a wallet's answer: 512 KiB unless given. */
  maxBytes?: number | undefined;
  /** Gets the site's own faults, of which a visitor learns no details: `console.error` unless given. */
  onError?: ((error: unknown) => void) | undefined;
}

/** What a site's handler or middleware has, besides being a function. */
export interface SiteControls {
  /**
   * Fetches the committee files and the revocation lists now, and throws, as `verifier.refresh` does. Call it
   * every five minutes: otherwise a visit causes the fetch, and issuers learn when that visitor came.
   */
  refresh: (options?: AbortOptions) => Promise<void>;
}

export interface Settings<In, Out> {
  origin: string;
  verifier: Verifier;
  store: RequestStore;
  requests: Map<string, NamedRequest<In, Out>>;
  session: SiteOptions<In, Out>['session'];
  perMinute: number;
  maxBytes: number;
  onError: (error: unknown) => void;
}

const NAMED = ['ask', 'onVerified', 'openid4vp'];
const OPTIONS = [
  'origin',
  'trust',
  'store',
  'revocation',
  'requests',
  'session',
  'perMinute',
  'maxBytes',
  'onError',
];

export function settingsOf<In, Out>(
  options: SiteOptions<In, Out>,
  more: string[] = [],
): Settings<In, Out> {
  const { trust, store = memoryRequestStore() } = expectOptions(options, 'options', [
    ...OPTIONS,
    ...more,
  ]);
  const { perMinute = 60, maxBytes = 2 ** 19, onError = (error) => console.error(error) } = options;
  const origin = expectOrigin(options.origin);
  if (!secureUrl(origin))
    throw invalid('origin must be https, since wallets answer no other site.');
  for (const [name, value] of Object.entries({ perMinute, maxBytes })) {
    if (!Number.isSafeInteger(value) || value < 1)
      throw invalid(`${name} must be a whole number, at least 1.`);
  }
  const { session } = options;
  if (session !== undefined) expectFunction(session, 'session');
  expectFunction(onError, 'onError');
  const requests = new Map(Object.entries(expectOptions(options.requests, 'requests')));
  for (const [name, each] of requests) {
    const { ask, onVerified, openid4vp } = expectOptions(each, `requests.${name}`, NAMED);
    if (typeof ask !== 'function') expectOptions(ask, `requests.${name}.ask`);
    expectFunction(onVerified, `requests.${name}.onVerified`);
    if (openid4vp === undefined) continue;
    const { format } = termsOf(openid4vp, name);
    if (typeof ask !== 'function') expectAskable(ask, format, name);
  }
  const verifier = new Verifier({ origin, trust, store, revocation: options.revocation });
  return { origin, verifier, store, requests, session, perMinute, maxBytes, onError };
}

export function controlsOf({ verifier }: { verifier: Verifier }): SiteControls {
  return { refresh: (options) => verifier.refresh(options) };
}

export function expectFunction(value: unknown, name: string): void {
  if (typeof value !== 'function') throw wrongType(name, 'a function', value);
}
