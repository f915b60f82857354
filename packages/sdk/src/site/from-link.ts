// A request that comes in the wallet's address, and whose answer is posted to the site's server.

import type { Presentation } from '../credential/query.js';
import { QuorateError } from '../runtime/errors.js';
import { parseJson } from '../runtime/json.js';
import { readText } from '../runtime/body.js';
import { withLists } from './lists.js';
import { ANSWERED, isPageOf, OPENED, readLink, RESPONSE_PATH, type Link } from './protocol.js';
import type { SiteRequest } from './site-request.js';

const TIMEOUT_MS = 30_000;
const REPLY = { length: 2 ** 13, depth: 4, values: 64 };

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
  let status: number;
  let text: string | undefined;
  try {
    const response = await fetch(origin + RESPONSE_PATH, {
      method: 'POST',
      body: new URLSearchParams({ state, presentation: JSON.stringify(answer) }),
      credentials: 'omit',
      redirect: 'error',
      referrerPolicy: 'no-referrer',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    [status, text] = [response.status, await readText(response, REPLY.length)];
  } catch (cause) {
    const message = 'The site did not confirm the answer: it is out of reach, or it redirected.';
    throw new QuorateError('unreachable', message, { cause });
  }
  if (status === 410)
    throw new QuorateError('unknown-request', 'The request has expired or is used.');
  if (status === 429 || status >= 500)
    throw new QuorateError('busy', `The site cannot take the answer now (${status}).`);
  if (status !== 200) throw new QuorateError('refused', `The site refused the answer (${status}).`);
  const reply = Object(parseJson(text ?? '', REPLY, 'The reply')) as { redirect_uri?: unknown };
  if (isPageOf(origin, reply.redirect_uri)) return reply.redirect_uri;
  throw new QuorateError('refused', "The site's reply names no page of its own to return to.");
}
