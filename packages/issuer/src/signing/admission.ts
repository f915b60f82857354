import { MAX_ISSUERS } from '@quorate/sdk/internal/protocol';
import { Reader } from '@quorate/sdk/internal/runtime';

import type { Charge } from '../store/types.js';
import type { PolicyRequest } from '../types/policy.js';

/** Both in the order of their codes. */
const KINDS = ['messages', 'credential', 'evaluation'] as const;
const KEYS = ['bbs', 'bbs-plus', 'vrf'] as const;

/** The envelope of a request that has passed the cheap checks. */
export interface Admission {
  digest: Uint8Array;
  /** Names what is to be signed. */
  ticket: Uint8Array;
  /** In Unix seconds. */
  expires: number;
  kind: PolicyRequest['kind'];
  key: Charge['key'];
  signers: number[];
  /** Of each signer. */
  replicas: number[];
  token: string | undefined;
  handle: number;
}

export function readAdmission(facts: Uint8Array): Admission {
  return Reader.whole(facts, (reader) => {
    const [digest, ticket, expires] = [reader.array(32), reader.array(32), Number(reader.u64())];
    const [kind, key] = [KINDS[reader.u8() as 0 | 1 | 2], KEYS[reader.u8() as 0 | 1 | 2]];
    const route = reader.list(MAX_ISSUERS, () => [reader.u32(), reader.u8()] as const);
    const [signers, replicas] = [
      route.map(([issuer]) => issuer),
      route.map(([, replica]) => replica),
    ];
    return {
      digest,
      ticket,
      expires,
      kind,
      key,
      signers,
      replicas,
      token: reader.text() || undefined,
      handle: reader.u32(),
    };
  });
}
