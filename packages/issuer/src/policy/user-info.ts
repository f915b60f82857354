// Reads a holder's claims at the provider. The access token is bound to the wallet's key (DPoP, RFC
// 9449), and comes with a proof for this one request, so the issuer can do nothing else with it.

import type { Claims } from '@quorate/sdk/internal/protocol';
import { parseJson, QuorateError, readBody } from '@quorate/sdk/internal/runtime';

import { isMapping } from '../fields.js';

const TIMEOUT_MS = 5_000;
const LIMITS = { length: 64 << 10, depth: 16, values: 1 << 13 };
/** RFC 6750, section 2.1. A JWT has that form too. */
const TOKEN = /^[\w.~+/-]+=*$/;

/** Gives nothing if the provider refuses the token or the proof. */
export async function readUserInfo(
  endpoint: URL,
  accessToken: string,
  proof: string,
): Promise<Claims | undefined> {
  if (!TOKEN.test(accessToken) || !TOKEN.test(proof)) return undefined;
  const headers = { Accept: 'application/json', Authorization: `DPoP ${accessToken}`, DPoP: proof };
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(endpoint, { headers, redirect: 'error', signal });
    const [{ status }, text = ''] = [response, await readBody(response, LIMITS.length)];
    if ([400, 401, 403].includes(status)) return undefined;
    const claims = status === 200 && parseJson(text, LIMITS, 'UserInfo');
    if (isMapping(claims)) return claims;
    throw new Error(
      `It answered with status ${status}, and no claims as plain JSON of up to 64 KiB.`,
    );
  } catch (cause) {
    throw new QuorateError('unreachable', `${endpoint.href} cannot be read.`, { cause });
  }
}
