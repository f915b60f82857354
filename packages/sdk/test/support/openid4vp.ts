// Both ends of OpenID4VP, as far as the other end can see them.

import { deriveW3c } from '@quorate/sdk/w3c';

/** What an honest wallet answers to what `readOpenid4vp` gave. `changes` go to `deriveW3c`. */
export async function answerFor(wallet, request, changes = {}) {
  if (request.format === 'quorate') return wallet.present(request.json, { origin: request.origin });
  const { disclose, presentationHeader, fits } = request;
  const { id } = (await wallet.credentials()).find(fits);
  return deriveW3c({ wallet, credential: id, disclose, presentationHeader, ...changes });
}

/** An address with these parameters. Objects become JSON, and `undefined` is left out. */
export function addressOf(parameters: object): string {
  const fields = Object.entries(parameters)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]);
  return `openid4vp://?${new URLSearchParams(fields)}`;
}

/** A request for a W3C copy, as another verifier would write it. `query` changes its credential query. */
export function copyRequest(uri: string, type: string, query = {}) {
  const asked = {
    id: 'their_id',
    format: 'ldp_vc',
    meta: { type_values: [[`urn:quorate:${type}`]] },
    require_cryptographic_holder_binding: false,
    claims: [{ path: ['credentialSubject', 'country'] }],
    ...query,
  };
  return {
    response_type: 'vp_token',
    response_mode: 'direct_post',
    client_id: `redirect_uri:${uri}`,
    response_uri: uri,
    nonce: 'their-nonce',
    state: 'their-state',
    client_metadata: { vp_formats_supported: { ldp_vc: { cryptosuite_values: ['bbs-2023'] } } },
    dcql_query: { credentials: [asked] },
  };
}
