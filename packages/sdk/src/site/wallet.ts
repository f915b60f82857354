// For a wallet's page: takes a site's request, and sends the answer back.

import { QuorateError } from '../runtime/errors.js';
import { fromLink } from './from-link.js';
import { fromOpener } from './from-opener.js';
import { ROUTE } from './protocol.js';
import type { SiteRequest } from './site-request.js';

export type { SiteRequest };

/**
 * Gives the request that this page was opened for, or `undefined` if it was opened for none. Call it
 * before all else, so that a site cannot tell from its timing whether there is a wallet.
 *
 * @throws By rejecting: `malformed` for a link that breaks the rules, `invalid-list` if its site does not
 * give the revocation lists that it names, or `unreachable` if the request was to come from an opener and there is none.
 */
export function receiveSiteRequest(): Promise<SiteRequest> | undefined {
  const { hash } = location;
  if (hash.startsWith(`${ROUTE}?`)) return fromLink(hash);
  if (hash !== ROUTE) return undefined;
  if (window.opener) return fromOpener(window.opener as Window);
  const message = "The site's window is closed, or a Cross-Origin-Opener-Policy has cut it off.";
  return Promise.reject(new QuorateError('unreachable', message));
}

/** Leaves without an answer, and tells the site nothing. It goes back a page, or closes a window that has only this one. */
export function leaveWallet(): void {
  if (history.length > 1) history.back();
  else window.close();
}
