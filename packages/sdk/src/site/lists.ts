// Fetches the revocation lists that a link has no room for.

import { expectListsLength, headsOf, MAX_LIST_BYTES } from '../credential/heads.js';
import { fetchFile, readFile } from '../runtime/body.js';
import { QuorateError } from '../runtime/errors.js';
import { parseJson } from '../runtime/json.js';
import { toBase64Url } from '../runtime/text.js';
import { LIST_PATH, MAX_FRAGMENT, type Link } from './protocol.js';

const TIMEOUT_MS = 60_000;
const LIMITS = { length: MAX_FRAGMENT, depth: 8, values: MAX_FRAGMENT };

/**
 * The link's request with every list that it names. They come from the site, since an issuer would
 * learn of the visit, and never from a cache, by which the site could recognise the wallet.
 */
export async function withLists({ origin, json }: Omit<Link, 'state'>): Promise<string> {
  const request = Object(parseJson(json, LIMITS, 'The request')) as { credentials: [] };
  const digests = 'lists' in request ? [] : digestsIn(request.credentials);
  if (digests.length === 0) return json;
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const lists: Record<string, string> = {};
  try {
    // All at once, or the gaps would tell the site how busy the wallet's page is.
    const responses = await Promise.all(
      digests.map((digest) => fetchFile(origin + LIST_PATH + digest, signal)),
    );
    for (const [k, response] of responses.entries()) {
      lists[digests[k] as string] = toBase64Url(await readFile(response, MAX_LIST_BYTES));
      expectListsLength(Object.values(lists));
    }
  } catch (cause) {
    const message = 'The site did not give its list of revoked credentials.';
    throw new QuorateError('invalid-list', message, { cause });
  }
  return JSON.stringify({ ...request, lists });
}

function digestsIn(entries: Parameters<typeof headsOf>[0]): string[] {
  try {
    return [...new Set(headsOf(entries).map(({ digest }) => digest))];
  } catch {
    // The wallet says what is wrong with the request.
    return [];
  }
}
