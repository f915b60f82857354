import type { Reader } from '@quorate/sdk/internal';

import type { PolicyRequest } from '../policy.js';

const SCHEMES = ['bbs', 'bbs-plus'] as const;
const SUITES = ['BLS12-381-SHA-256', 'BLS12-381-SHAKE-256'] as const;

export type Envelope = Pick<PolicyRequest, 'issuer' | 'signers' | 'token'>;

/** Reads what Rust has checked and lets the policy see. */
export function readView(reader: Reader, envelope: Envelope): PolicyRequest {
  return {
    kind: 'messages',
    ...envelope,
    scheme: SCHEMES[reader.u8() as 0 | 1],
    suite: SUITES[reader.u8() as 0 | 1],
    header: reader.bytes(),
    messages: reader.list(Infinity, () => reader.optional(() => reader.bytes())),
  };
}
