import { schnorr as noble, secp256k1 } from '@noble/curves/secp256k1.js';
import { concatBytes as concat } from '@noble/curves/utils.js';
import * as schnorr from '@quorate/sdk/adaptor/schnorr';
import fc from 'fast-check';
import { beforeAll, expect, test, vi } from 'vitest';

import { flipped, refuses, scalar } from './support/adaptor.js';

const { Fn, Fp } = secp256k1.Point;
const OUT_OF_RANGE = [Fn.ORDER, 2n ** 256n - 1n].map(scalar);
// Two with no y, and one that is beyond the field but would be valid if reduced.
const BAD_XS = [0n, 7n, Fp.ORDER + 1n].map(scalar);
const BAD_POINTS = [
  new Uint8Array(33),
  concat(Uint8Array.of(4), scalar(1n)),
  ...BAD_XS.map((x) => concat(Uint8Array.of(2), x)),
];

let memory: WebAssembly.Memory;
beforeAll(async () => {
  const instantiate = vi.spyOn(WebAssembly, 'instantiate');
  await schnorr.init();
  memory = (await instantiate.mock.results[0].value).exports.memory;
  instantiate.mockRestore();
});

async function exchange(x = 11n, y = 12n, digest: Uint8Array = scalar(13n)) {
  const [secretKey, witness] = [scalar(x), scalar(y)];
  const [publicKey, point] = [noble.getPublicKey(secretKey), secp256k1.getPublicKey(witness)];
  const preSignature = await schnorr.preSign({ secretKey, digest, point });
  const signature = await schnorr.adapt({ publicKey, digest, preSignature, witness });
  return { secretKey, publicKey, witness, point, digest, preSignature, signature };
}

test('adapted signatures verify in noble and give up the witness, in every parity', async () => {
  const secret = fc.bigInt(1n, Fn.ORDER - 1n);
  const digests = fc.uint8Array({ minLength: 32, maxLength: 32 });
  const property = fc.asyncProperty(secret, secret, digests, async (x, y, digest) => {
    for (const key of [x, Fn.neg(x)]) {
      for (const witness of [y, Fn.neg(y)]) {
        // The nonce cannot be seeded, so this goes on until it has had both parities.
        for (const unseen = new Set([2, 3]); unseen.size > 0;) {
          const all = await exchange(key, witness, digest);
          expect(all.preSignature).toHaveLength(65);
          expect(await schnorr.preVerify(all)).toBe(true);
          expect(noble.verify(all.signature, digest, all.publicKey)).toBe(true);
          expect(await schnorr.extract(all)).toEqual(all.witness);
          unseen.delete(all.preSignature[0]);
        }
      }
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 2 });
});

test('the same arguments never give the same nonce', async () => {
  const [first, second] = [await exchange(), await exchange()];
  expect(first.preSignature.subarray(1, 33)).not.toEqual(second.preSignature.subarray(1, 33));
});

test('a signer cannot pass off a pre-signature for another key, digest or point', async () => {
  const all = await exchange();
  for (const { preSignature } of [
    await exchange(21n),
    await exchange(11n, 22n),
    await exchange(11n, Fn.neg(12n)),
    await exchange(11n, 12n, scalar(23n)),
    { preSignature: flipped(all.preSignature, 0) },
    { preSignature: concat(Uint8Array.of(2), all.signature) },
  ]) {
    expect(await schnorr.preVerify({ ...all, preSignature })).toBe(false);
    await refuses(schnorr.adapt({ ...all, preSignature }), 'invalid-witness');
  }
});

test('a wrong witness makes no signature, and adapting unchecked is not possible', async () => {
  const all = await exchange();
  for (const witness of [...[0n, 13n, Fn.neg(12n)].map(scalar), ...OUT_OF_RANGE]) {
    await refuses(schnorr.adapt({ ...all, witness }), 'invalid-witness');
  }
  for (const name of ['publicKey', 'digest']) {
    await refuses(schnorr.adapt({ ...all, [name]: undefined }), 'invalid-argument');
  }
});

test('no witness comes from another signature, or for another point', async () => {
  const all = await exchange();
  const [r, s] = [all.signature.subarray(0, 32), all.signature.subarray(32)];
  const plain = noble.sign(all.digest, all.secretKey);
  for (const signature of [
    plain,
    (await exchange()).signature,
    concat(plain.subarray(0, 32), s),
    concat(r, scalar(Fn.neg(Fn.fromBytes(s)))),
    ...OUT_OF_RANGE.map((bad) => concat(r, bad)),
    all.preSignature.subarray(1),
  ]) {
    await refuses(schnorr.extract({ ...all, signature }), 'invalid-signature');
  }
  await refuses(schnorr.extract({ ...all, point: flipped(all.point, 0) }), 'invalid-signature');
});

test('an unreadable pre-signature gives false or a typed error', async () => {
  const all = await exchange();
  const good = all.preSignature;
  for (const preSignature of [
    ...BAD_POINTS.map((bad) => concat(bad, good.subarray(33))),
    ...OUT_OF_RANGE.map((bad) => concat(good.subarray(0, 33), bad)),
    good.subarray(1),
    concat(good, new Uint8Array(2 ** 20)),
    new Uint8Array(),
  ]) {
    expect(await schnorr.preVerify({ ...all, preSignature })).toBe(false);
    await refuses(schnorr.adapt({ ...all, preSignature }), 'invalid-signature');
    await refuses(schnorr.extract({ ...all, preSignature }), 'invalid-signature');
  }
});

test('zero, out-of-range and off-curve arguments are refused', async () => {
  const all = await exchange();
  for (const secretKey of [scalar(0n), ...OUT_OF_RANGE]) {
    await refuses(schnorr.preSign({ ...all, secretKey }), 'invalid-key');
  }
  for (const call of [schnorr.preVerify, schnorr.adapt]) {
    for (const publicKey of BAD_XS) await refuses(call({ ...all, publicKey }), 'invalid-key');
  }
  for (const call of [schnorr.preSign, schnorr.preVerify, schnorr.extract]) {
    for (const point of [...BAD_POINTS, all.point.subarray(1)]) {
      await refuses(call({ ...all, point }), 'invalid-key');
    }
  }
  for (const call of [schnorr.preSign, schnorr.preVerify, schnorr.adapt]) {
    for (const wrong of [{ digest: new Uint8Array(33) }, { curve: 'P-256' }]) {
      await refuses(call({ ...all, ...wrong }), 'invalid-argument');
    }
  }
});

test('a compressed key and a sighash byte are refused with the remedy', async () => {
  const all = await exchange();
  const publicKey = secp256k1.getPublicKey(all.secretKey);
  await expect(schnorr.preVerify({ ...all, publicKey })).rejects.toThrow('Drop the first byte');
  const signature = concat(all.signature, Uint8Array.of(1));
  await expect(schnorr.extract({ ...all, signature })).rejects.toThrow('Remove any sighash byte');
});

test('no secret stays in WebAssembly memory', async () => {
  const [x, y] = [Fn.inv(11n), Fn.inv(12n)];
  const all = await exchange(x, y);
  const forms = [x, Fn.neg(x), y, Fn.neg(y)].flatMap((it) => [scalar(it), scalar(it).reverse()]);
  const refusal = () => refuses(schnorr.adapt({ ...all, digest: scalar(1n) }), 'invalid-witness');
  for (const call of [schnorr.preSign, schnorr.adapt, schnorr.extract, refusal]) {
    await call(all);
    expect(forms.filter((form) => Buffer.from(memory.buffer).includes(Buffer.from(form)))).toEqual(
      [],
    );
  }
});
