// What the wallet page can ask of the demonstration. No deployed issuer or chain has any of it.

import { json } from 'node:stream/consumers';

const MAX_BYTES = 1024;
export const PATHS = { faucet: '/faucet', clock: '/clock' };

/** By method and path. A RangeError means that the request is at fault. */
export function controlsOf({ issuers, network }) {
  const states = () => ({ committee: issuers.file.keys.bbs.publicKey, online: issuers.online() });
  return new Map([
    ['GET /demo/issuers', states],
    ['POST /demo/issuers', ({ issuer, online }) => issuers.setOnline(issuer, online).then(states)],
    ['POST /demo/sightings', ({ token }) => issuers.sightings(token)],
    [`POST ${PATHS.faucet}`, async (gift) => ({ transaction: await network.pay(gift) })],
    [`POST ${PATHS.clock}`, (span) => network.skip(span).then(() => ({}))],
  ]);
}

/** Gives a status and a body. */
export async function useControl(control, request, origin) {
  const { 'content-type': type = '', 'content-length': length, origin: from } = request.headers;
  const hasBody = request.method === 'POST';
  if (from !== undefined && from !== origin) {
    return [403, { error: "Only the wallet's own page may use the demo's controls." }];
  }
  // Another site cannot send JSON without asking first, and this server never agrees.
  if (hasBody && (!/^application\/json\b/i.test(type) || !(Number(length) <= MAX_BYTES))) {
    return [400, { error: `Send at most ${MAX_BYTES} bytes of application/json.` }];
  }
  try {
    return [200, await control(hasBody ? { ...(await json(request)) } : {})];
  } catch (error) {
    const isRequestAtFault = error instanceof RangeError || error instanceof SyntaxError;
    return [isRequestAtFault ? 400 : 502, { error: error.shortMessage ?? error.message }];
  }
}
