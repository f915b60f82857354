// For a wallet: reads an OpenID4VP request, and posts the answer. It loads no WebAssembly.

import type { Presentation } from '../../credential/query.js';
import type { Credential } from '../../wallet/state.js';
import { withLists } from '../lists.js';
import { postForm } from '../post-form.js';
import { isPageOf } from '../protocol.js';
import { presentationHeaderOf } from './protocol.js';
import { isOfType } from './read-query.js';
import { readRequest } from './read-request.js';

/** What an OpenID4VP request has in either format. */
export interface Openid4vpExchange<Answer> {
  /** Where the answer goes, and nowhere else. Show it to the user. */
  origin: string;
  /**
   * Posts the answer. If the site then names a page of its own, it resolves to that address, and a
   * window goes there. To decline, call nothing.
   *
   * @throws `unknown-request` if the site no longer waits, `refused` if it does not accept the answer,
   * and `busy` or `unreachable` if another try may work.
   */
  answer: (answer: Answer) => Promise<string | undefined>;
}

/** A request that `wallet.present` answers. */
export interface Openid4vpCardRequest extends Openid4vpExchange<Presentation> {
  format: 'quorate';
  /** For `preview` and `present`, with `origin`. It is not yet checked. */
  json: string;
}

/** A request that `deriveW3c` answers, given `disclose` and `presentationHeader`. */
export interface Openid4vpCopyRequest extends Openid4vpExchange<object> {
  format: 'ldp_vc';
  /** The attributes that the site would see. */
  disclose: string[];
  presentationHeader: Uint8Array;
  /** Whether the card has an unexpired W3C copy, of a type and with the attributes that are asked for. */
  fits: (card: Pick<Credential, 'type' | 'w3c'> & { attributes: object }) => boolean;
}

/** What a site asks of a wallet by OpenID4VP. */
export type Openid4vpRequest = Openid4vpCardRequest | Openid4vpCopyRequest;

/**
 * Reads the request in an address: the wallet's own with `#/openid4vp?…`, or one such as `openid4vp://?…`
 * that was pasted or scanned. It fetches the revocation lists that the request names, from its site.
 *
 * @throws `unsupported-version`, naming the part that is not supported, `malformed` or `limit-exceeded`,
 * all before anything is sent. `invalid-list` if the site does not give its lists.
 */
export async function readOpenid4vp(address: string): Promise<Openid4vpRequest> {
  const { uri, origin, clientId, nonce, state, query } = readRequest(address);
  async function answer(given: object): Promise<string | undefined> {
    const token = JSON.stringify({ [query.id]: [given] });
    const next = await postForm(uri, { vp_token: token, ...(state && { state }) });
    if (!isPageOf(origin, next)) return undefined;
    if (typeof window === 'object') location.replace(next);
    return next;
  }
  if (query.format === 'quorate')
    return { format: 'quorate', origin, json: await withLists({ origin, ...query }), answer };
  const { typeValues, disclose } = query;
  return {
    format: 'ldp_vc',
    origin,
    disclose,
    presentationHeader: await presentationHeaderOf(clientId, nonce),
    fits: ({ type, attributes, w3c }) =>
      w3c !== undefined &&
      w3c.expires.getTime() > Date.now() &&
      isOfType(typeValues, type) &&
      disclose.every((name) => Object.hasOwn(attributes, name)),
    answer,
  };
}
