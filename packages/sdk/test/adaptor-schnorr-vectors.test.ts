// The crate's tests reproduce the pre-signatures, since the SDK lets no caller choose the randomness.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { secp256k1 } from '@noble/curves/secp256k1.js';
import { bytesToNumberBE, concatBytes, hexToBytes, numberToBytesBE } from '@noble/curves/utils.js';
import * as schnorr from '@quorate/sdk/adaptor/schnorr';
import { expect, test } from 'vitest';

import { vectors } from '../../../test/support/vectors.js';

const { Fn } = secp256k1.Point;
const [adaptor, bip340] = [vectors('schnorr-adaptor'), vectors('bip340')];

/** Each numbered row's verdict, and the bytes between its index and its verdict. */
function rows(folder: string, file: string, count: number) {
  const lines = readFileSync(join(folder, file), 'utf8').split(/\r?\n/);
  const numbered = lines.filter((line) => /^\d/.test(line));
  expect(numbered).toHaveLength(count);
  return numbered.map((line) => {
    const cells = line.split(',');
    const end = cells.findIndex((cell) => cell === 'TRUE' || cell === 'FALSE');
    return { line, isValid: cells[end] === 'TRUE', fields: cells.slice(1, end).map(hexToBytes) };
  });
}

/** What a call gives, or `false` if it refuses a key, a witness or a signature. */
const outcome = <T>(call: Promise<T>) =>
  call.catch((error: schnorr.QuorateError) => {
    expect(error.code).toMatch(/^invalid-(key|witness|signature)$/);
    return false;
  });

test.skipIf(!adaptor)('pre-signatures get their verdicts', async () => {
  for (const { line, isValid, fields } of rows(adaptor, 'presig_vectors.csv', 15)) {
    const [, publicKey, , digest, point, preSignature] = fields;
    const verdict = schnorr.preVerify({ publicKey, digest, point, preSignature });
    expect(await outcome(verdict), line).toBe(isValid);
  }
});

test.skipIf(!adaptor)('adapting gives the valid signatures, and refuses the others', async () => {
  for (const { line, isValid, fields } of rows(adaptor, 'adapt_vectors.csv', 5)) {
    const [publicKey, digest, witness, preSignature, signature] = fields;
    const adapted = schnorr.adapt({ publicKey, digest, witness, preSignature });
    expect(await outcome(adapted), line).toEqual(isValid && signature);
  }
});

test.skipIf(!adaptor)('extracting gives the right witnesses, and no wrong one', async () => {
  for (const { line, isValid, fields } of rows(adaptor, 'secadaptor_vectors.csv', 4)) {
    const [preSignature, signature, witness] = fields;
    const point = secp256k1.getPublicKey(witness);
    const extracted = schnorr.extract({ preSignature, signature, point });
    expect(await outcome(extracted), line).toEqual(isValid && witness);
  }
});

test.skipIf(!bip340)('adapting gives just the signatures that BIP 340 calls valid', async () => {
  // The last four have messages that are no digest.
  for (const { line, isValid, fields } of rows(bip340, 'test-vectors.csv', 19).slice(0, 15)) {
    const [, publicKey, , digest, signature] = fields;
    const s = bytesToNumberBE(signature.subarray(32));
    const witness = numberToBytesBE(5n, 32);
    for (const [tag, offset] of [
      [2, -5n],
      [3, 5n],
    ] as const) {
      const shifted = numberToBytesBE(s < Fn.ORDER ? Fn.create(s + offset) : s, 32);
      const preSignature = concatBytes(Uint8Array.of(tag), signature.subarray(0, 32), shifted);
      const adapted = schnorr.adapt({ publicKey, digest, witness, preSignature });
      expect(await outcome(adapted), line).toEqual(isValid && signature);
    }
  }
});
