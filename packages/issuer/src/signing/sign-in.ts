import { verify } from 'node:crypto';

import { signedPartOf, type RequestFrame } from '@quorate/sdk/internal/protocol';
import { QuorateError, toBase64Url } from '@quorate/sdk/internal/runtime';

import { signIn, type Caller } from '../policy/decide.js';
import type { SigningContext } from './context.js';

/** Asks the policy who has sent a frame, once any proof of a key in it holds. */
export async function signInFor(
  { rules, issuer, committee, file }: SigningContext,
  frame: RequestFrame,
  token: string | undefined,
): Promise<Caller> {
  const { proof } = frame;
  // An honest wallet's proof fails only if it was made for another epoch.
  if (proof && !isSigned(signedPartOf(frame, committee, issuer), proof))
    throw new QuorateError('invalid-committee', 'the proof is not for this issuer and epoch.');
  const providers = structuredClone(file.providers);
  return signIn(rules.policy, { token, issuer, key: proof?.key, providers });
}

function isSigned(message: Uint8Array, proof: NonNullable<RequestFrame['proof']>): boolean {
  const [x, y] = [proof.key.subarray(1, 33), proof.key.subarray(33)].map(toBase64Url);
  const key = { key: { kty: 'EC', crv: 'P-256', x, y }, format: 'jwk' } as const;
  try {
    const options = { ...key, dsaEncoding: 'ieee-p1363' } as const;
    return proof.key[0] === 4 && verify('sha256', message, options, proof.signature);
  } catch {
    // The key is not on the curve.
    return false;
  }
}
