import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { secp256k1 } from '@noble/curves/secp256k1.js';
import { concatBytes as concat, hexToBytes as hex, numberToBytesBE } from '@noble/curves/utils.js';
import * as dlc from '@quorate/sdk/adaptor/dlc';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { vectors } from '../../../test/support/vectors.js';

const { Fn } = secp256k1.Point;
const scalar = (value) => numberToBytesBE(value, 32);
const replace = (bytes, start, part) =>
  concat(bytes.subarray(0, start), part, bytes.subarray(start + part.length));
const refuses = (call, code) => expect(call).rejects.toMatchObject({ name: 'QuorateError', code });

const BAD_SCALARS = [0n, Fn.ORDER, 2n ** 256n - 1n].map(scalar);
// The identity as some libraries write it, an x with no y, and an x beyond the field.
const BAD_POINTS = [
  new Uint8Array(33),
  ...[7n, 2n ** 256n - 1n].map((x) => concat(Uint8Array.of(2), scalar(x))),
];

async function exchange(x = 11n, y = 12n, digest = scalar(13n)) {
  const [secretKey, witness] = [scalar(x), scalar(y)];
  const [publicKey, point] = [secretKey, witness].map((secret) => secp256k1.getPublicKey(secret));
  const preSignature = await dlc.preSign({ secretKey, digest, point });
  const signature = await dlc.adapt({ preSignature, witness });
  return { secretKey, publicKey, witness, point, digest, preSignature, signature };
}

const folder = vectors('dlc');

describe.skipIf(!folder)("the specification's vectors", () => {
  const kinds = {
    async verification(options) {
      if (!(await dlc.preVerify(options))) return false;
      expect(await dlc.adapt(options)).toEqual(options.signature);
      expect(await dlc.extract(options)).toEqual(options.witness);
      return true;
    },
    async recovery(options) {
      const outcome = await dlc.extract(options).catch((error) => error);
      if (outcome.code === 'invalid-signature') return false;
      expect(outcome).toEqual(options.witness);
      return true;
    },
    // These come with no witness, so a readable one gets as far as refusing ours.
    async serialization(options) {
      const { code } = await dlc.adapt({ ...options, witness: scalar(2n) }).catch((error) => error);
      expect(['invalid-witness', 'invalid-signature']).toContain(code);
      return code === 'invalid-witness';
    },
  };

  test('all get their verdicts', async () => {
    const cases = JSON.parse(readFileSync(join(folder, 'ecdsa_adaptor.json'), 'utf8'));
    expect(cases).toHaveLength(11);
    for (const vector of cases) {
      const field = (name) => hex(vector[name] ?? '');
      const passes = await kinds[vector.kind]({
        preSignature: field('adaptor_sig'),
        digest: field('message_hash'),
        publicKey: field('public_signing_key'),
        point: field('encryption_key'),
        witness: field('decryption_key'),
        signature: field('signature'),
      });
      expect(passes, vector.comment ?? vector.error).toBe(!vector.error);
    }
  });
});

test('adapted signatures verify in noble, and give up the witness in every encoding', async () => {
  const secret = fc.bigInt(1n, Fn.ORDER - 1n);
  const digests = fc.uint8Array({ minLength: 32, maxLength: 32 });
  const wasNegated = new Set();
  const property = fc.asyncProperty(secret, secret, digests, async (x, y, digest) => {
    const all = await exchange(x, y, digest);
    expect(all.preSignature).toHaveLength(162);
    expect(await dlc.preVerify(all)).toBe(true);
    const strict = { prehash: false, lowS: true };
    expect(secp256k1.verify(all.signature, digest, all.publicKey, strict)).toBe(true);

    const low = secp256k1.Signature.fromBytes(all.signature);
    wasNegated.add(Fn.mul(low.s, y) !== Fn.fromBytes(all.preSignature.subarray(66, 98)));
    for (const form of [low, new secp256k1.Signature(low.r, Fn.neg(low.s))]) {
      for (const signature of [form.toBytes('compact'), form.toBytes('der')]) {
        expect(await dlc.extract({ ...all, signature })).toEqual(all.witness);
      }
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 48 });
  expect(wasNegated.size).toBe(2);
});

test('the same arguments never give the same nonce', async () => {
  const [first, second] = [await exchange(), await exchange()];
  expect(first.preSignature.subarray(0, 33)).not.toEqual(second.preSignature.subarray(0, 33));
});

test('a pre-signature holds for one key, digest and point', async () => {
  const [all, other] = [await exchange(), await exchange(21n, 22n, scalar(23n))];
  for (const name of ['publicKey', 'digest', 'point', 'preSignature']) {
    expect(await dlc.preVerify({ ...all, [name]: other[name] }), name).toBe(false);
  }
});

test('an unreadable pre-signature gives false or a typed error', async () => {
  const all = await exchange();
  const good = all.preSignature;
  for (const preSignature of [
    ...[0, 33].flatMap((start) => BAD_POINTS.map((bad) => replace(good, start, bad))),
    ...[66, 98, 130].flatMap((start) => BAD_SCALARS.map((bad) => replace(good, start, bad))),
    good.subarray(1),
    concat(good, new Uint8Array(1)),
    concat(good, new Uint8Array(2 ** 20)),
    new Uint8Array(),
  ]) {
    expect(await dlc.preVerify({ ...all, preSignature })).toBe(false);
    await refuses(dlc.adapt({ ...all, preSignature }), 'invalid-signature');
    await refuses(dlc.extract({ ...all, preSignature }), 'invalid-signature');
  }
});

test('zero, out-of-range and off-curve arguments are refused', async () => {
  const all = await exchange();
  for (const bad of BAD_SCALARS) {
    await refuses(dlc.preSign({ ...all, secretKey: bad }), 'invalid-key');
    await refuses(dlc.adapt({ ...all, witness: bad }), 'invalid-witness');
    for (const signature of [0, 32].map((start) => replace(all.signature, start, bad))) {
      await refuses(dlc.extract({ ...all, signature }), 'invalid-signature');
    }
  }
  for (const bad of [...BAD_POINTS, secp256k1.getPublicKey(all.witness, false)]) {
    await refuses(dlc.preVerify({ ...all, publicKey: bad }), 'invalid-key');
    for (const call of [dlc.preSign, dlc.preVerify, dlc.extract]) {
      await refuses(call({ ...all, point: bad }), 'invalid-key');
    }
  }
  for (const wrong of [{ digest: new Uint8Array(31) }, { digest: 'text' }, { curve: 'P-256' }]) {
    await refuses(dlc.preSign({ ...all, ...wrong }), 'invalid-argument');
    await refuses(dlc.preVerify({ ...all, ...wrong }), 'invalid-argument');
  }
});

test("a wrong witness, a wrong point and another transaction's signature are refused", async () => {
  const all = await exchange();
  for (const witness of [scalar(13n), scalar(Fn.neg(12n))]) {
    await refuses(dlc.adapt({ ...all, witness }), 'invalid-witness');
  }
  const { signature } = await exchange(11n, 12n, scalar(14n));
  await refuses(dlc.extract({ ...all, signature }), 'invalid-signature');
  await refuses(dlc.extract({ ...all, point: all.publicKey }), 'invalid-signature');
});
