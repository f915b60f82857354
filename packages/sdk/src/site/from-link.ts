// A request that comes in the wallet's address, and whose answer is posted to the site's server.

import type { Presentation } from '../credential/query.js';
import { QuorateError } from '../runtime/errors.js';
import { withLists } from './lists.js';
import { postForm } from './post-form.js';
import { ANSWERED, isPageOf, OPENED, readLink, RESPONSE_PATH, type Link } from './protocol.js';
import type { SiteRequest } from './site-request.js';

export async function fromLink(fragment: string): Promise<SiteRequest> {
  const link = readLink(fragment);
  const tell = (type: string): void =>
    (window.opener as Window | null)?.postMessage({ type }, link.origin);
  tell(OPENED);
  return {
    origin: link.origin,
    json: await withLists(link),
    via: 'link',
    async answer(presentation) {
      const next = await postAnswer(link, presentation);
      tell(ANSWERED);
      location.replace(next);
    },
  };
}

/** Gives the site's page that takes the answer's code. */
export async function postAnswer({ origin, state }: Link, answer: Presentation): Promise<string> {
  const presentation = JSON.stringify(answer);
  const next = await postForm(origin + RESPONSE_PATH, { state, presentation });
  if (isPageOf(origin, next)) return next;
  throw new QuorateError('refused', "The site's reply names no page of its own to return to.");
}
