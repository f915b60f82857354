import { p256 } from '@noble/curves/nist.js';
import { secp256k1 } from '@noble/curves/secp256k1.js';
import { numberToBytesBE } from '@noble/curves/utils.js';
import { expect } from 'vitest';

import * as adaptor from '../../src/adaptor.js';

export const CURVES = [
  { curve: 'secp256k1', noble: secp256k1 },
  { curve: 'P-256', noble: p256 },
] as const;

export const context = new TextEncoder().encode('exchange 1');
export const digest = new Uint8Array(32).fill(7);
export const scalar = (value: bigint) => numberToBytesBE(value, 32);

/** An AS2 exchange, up to its first pre-signature. */
export async function exchange(curve: adaptor.Curve) {
  const { secretKey, publicKey } = await adaptor.generateKeyPair({ curve });
  const { witness, statement } = await adaptor.createStatement({ curve, context });
  const binding = await adaptor.bind({ statement, witness, publicKey, context });
  const open = { statement, binding, publicKey, context };
  const lock = await adaptor.check(open);
  const preSignature = await adaptor.preSign({ lock, secretKey, digest });
  return { ...open, open, secretKey, witness, lock, preSignature };
}

export function flipped(bytes: Uint8Array, position: number) {
  return bytes.map((byte, index) => (index === position ? byte ^ 1 : byte));
}

export async function refuses(call: Promise<unknown>, code?: adaptor.ErrorCode) {
  const expected = code ?? expect.not.stringMatching(/wasm|internal/);
  await expect(call).rejects.toMatchObject({ name: 'QuorateError', code: expected });
}
