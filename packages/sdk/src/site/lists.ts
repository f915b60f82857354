// Fetches the revocation lists that a link has no room for.

import { expectListsLength, headsOf, MAX_LIST_BYTES, type NamedHead } from '../credential/heads.js';
import { download } from '../runtime/body.js';
import { QuorateError } from '../runtime/errors.js';
import { toBase64Url } from '../runtime/text.js';
import { LIST_PATH, type Link } from './protocol.js';

const TIMEOUT_MS = 60_000;

/**
 * The link's request with every list that it names. They come from the site, since an issuer would
 * learn of the visit, and never from a cache, by which the site could recognise the wallet.
 */
export async function withLists({ origin, json }: Link): Promise<string> {
  let [request, heads]: [object, NamedHead[]] = [{}, []];
  try {
    request = JSON.parse(json) as object;
    if (!('lists' in request)) heads = headsOf((request as { credentials: [] }).credentials);
  } catch {
    // The wallet says what is wrong with the request.
  }
  if (heads.length === 0) return json;
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const lists: Record<string, string> = {};
  for (const digest of new Set(heads.map((head) => head.digest))) {
    const file = await download(origin + LIST_PATH + digest, MAX_LIST_BYTES, signal).catch(
      (cause: unknown) => {
        const message = 'The site did not give its list of revoked credentials.';
        throw new QuorateError('invalid-list', message, { cause });
      },
    );
    lists[digest] = toBase64Url(file);
    expectListsLength(Object.values(lists));
  }
  return JSON.stringify({ ...request, lists });
}
