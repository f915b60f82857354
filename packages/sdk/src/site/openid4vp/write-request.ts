// A site's request as the parameters of OpenID4VP.

import type { PresentationRequest, RequestedCredential } from '../../credential/query.js';
import { overLimit } from '../../runtime/errors.js';
import { MAX_FRAGMENT, RESPONSE_PATH } from '../protocol.js';
import type { Openid4vpTerms } from './options.js';
import {
  CLIENT_PREFIX,
  MAX_QR_REQUEST,
  MAX_WALLET_ADDRESS,
  PROOF,
  TYPE_PREFIX,
} from './protocol.js';

export const QUERY_ID = 'card';

export const clientIdOf = (origin: string): string => CLIENT_PREFIX + origin + RESPONSE_PATH;

interface Parts extends Openid4vpTerms {
  origin: string;
  name: string;
  state: string;
  request: PresentationRequest;
}

export function writeRequest({ origin, name, state, request, format, crossDevice }: Parts): string {
  const isCopy = format === 'ldp_vc';
  const asked = isCopy ? forCopy(request) : { meta: { request } };
  const proof = Object.fromEntries(Object.entries(PROOF).map(([key, value]) => [key, [value]]));
  const query = new URLSearchParams({
    response_type: 'vp_token',
    response_mode: 'direct_post',
    client_id: clientIdOf(origin),
    response_uri: origin + RESPONSE_PATH,
    nonce: request.nonce,
    state,
    client_metadata: JSON.stringify({ vp_formats_supported: { [format]: isCopy ? proof : {} } }),
    dcql_query: JSON.stringify({ credentials: [{ id: QUERY_ID, format, ...asked }] }),
  })
    .toString()
    // A query may hold these as they are, which makes the QR code coarser.
    .replace(/%(2C|2F|3A)/g, decodeURIComponent);
  const most = crossDevice ? MAX_QR_REQUEST : MAX_FRAGMENT - MAX_WALLET_ADDRESS;
  if (query.length <= most) return query;
  throw overLimit(
    `requests.${name} takes ${query.length} characters, and a ${crossDevice ? 'QR code' : 'link'} has room for ${most}. Ask for less, or trust fewer committees for that type.`,
  );
}

function forCopy({ credentials }: PresentationRequest): object {
  const { type, disclose = [] } = credentials[0] as RequestedCredential;
  const claims = [...new Set(disclose)].map((name) => ({ path: ['credentialSubject', name] }));
  return {
    meta: { type_values: [[TYPE_PREFIX + type]] },
    require_cryptographic_holder_binding: false,
    // The standard allows no empty list.
    ...(claims.length > 0 && { claims }),
  };
}
