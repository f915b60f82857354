// Checks an answer of the format ldp_vc, which is derived from a card's W3C copy.

import type { PresentationRequest, RequestedCredential } from '../../credential/query.js';
import { hasCode, invalid, QuorateError } from '../../runtime/errors.js';
import type { Verified, Verifier } from '../../verifier/verifier.js';
import type { W3cCredential } from '../../w3c/document.js';
import { namesOf } from '../../w3c/statements.js';
import { trustedCopies } from '../../w3c/trusted.js';
import { verifyW3c } from '../../w3c/verify.js';
import { presentationHeaderOf } from './protocol.js';
import { clientIdOf } from './write-request.js';

interface Site {
  origin: string;
  verifier: Verifier;
}

/** Otherwise the site would ask for something that no wallet has. */
export async function expectCopies(
  { verifier }: Site,
  { credentials }: PresentationRequest,
  name: string,
): Promise<void> {
  const { type } = credentials[0] as RequestedCredential;
  if ((await trustedCopies(verifier)).some(({ definition }) => definition.type === type)) return;
  throw invalid(`requests.${name} has the format ldp_vc, but "${type}" does not have w3c: true.`);
}

export async function verifyCopy(
  { origin, verifier: trust }: Site,
  credential: object,
  request: PresentationRequest,
): Promise<Verified> {
  const { type, committees, disclose = [] } = request.credentials[0] as RequestedCredential;
  const presentationHeader = await presentationHeaderOf(clientIdOf(origin), request.nonce);
  const attributes = await verifyW3c({
    credential,
    trust,
    presentationHeader,
    type,
    disclose,
  }).catch((error: unknown) => {
    throw hasCode(error, 'expired') ? mismatch('has expired') : error;
  });
  const { issuer } = credential as W3cCredential;
  const committee = committees.find(
    (each) => namesOf({ type, committee: each, expires: 0 }).issuer === issuer,
  );
  if (!committee) throw mismatch('is of a committee that was not asked for');
  const unproved = { selfAsserted: {}, pseudonym: undefined, onePerAccount: false, also: [] };
  return { type, committee, attributes, ...unproved, request };
}

function mismatch(fault: string): QuorateError {
  return new QuorateError('invalid-presentation', `The credential ${fault}.`);
}
