import { readFileSync } from 'node:fs';

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bytesToNumberBE, concatBytes, numberToBytesLE } from '@noble/curves/utils.js';
import { sha256 } from '@noble/hashes/sha2.js';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';

import * as adaptor from '../src/adaptor.js';
import { adaptorModule } from '../src/wasm/adaptor.js';
import { context, CURVES, digest, exchange, refuses, scalar } from './support/adaptor.js';

describe.each(CURVES)('$curve', ({ curve, noble }) => {
  const { Fn } = noble.Point;

  async function verifies(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array) {
    if (curve === 'secp256k1') return noble.verify(signature, message, publicKey);
    const raw = new Uint8Array(noble.Point.fromBytes(publicKey).toBytes(false));
    const ecdsa = { name: 'ECDSA', namedCurve: curve, hash: 'SHA-256' };
    const key = await crypto.subtle.importKey('raw', raw, ecdsa, false, ['verify']);
    return crypto.subtle.verify(ecdsa, key, new Uint8Array(signature), new Uint8Array(message));
  }

  test.each(['AS', 'AS1', 'AS2'])('%s gives signatures that others accept', async (scheme) => {
    const { open, secretKey, publicKey, witness, statement, ...as2 } = await exchange(curve);
    expect(publicKey).toEqual(noble.getPublicKey(secretKey));
    expect(await adaptor.getPublicKey({ curve, secretKey })).toEqual(publicKey);
    const own = await adaptor.check({ statement, publicKey, secretKey, context });
    expect(own.point).toEqual(noble.getPublicKey(witness));
    const binding =
      scheme === 'AS1' ? await adaptor.bind({ statement, secretKey, context }) : as2.binding;
    const bound = await adaptor.check({ ...open, binding });
    const selfContained = scheme === 'AS';
    const negated = new Set<boolean>();

    const property = fc.asyncProperty(fc.uint8Array(), async (message) => {
      const digest = sha256(message);
      const preSignature = await adaptor.preSign({ lock: own, secretKey, digest, selfContained });
      const lock = selfContained ? await adaptor.check({ ...open, binding: preSignature }) : bound;
      const all = { lock, digest, preSignature, witness };
      expect(await adaptor.preVerify(all)).toBe(true);
      expect(await adaptor.preVerify({ ...all, lock: bound })).toBe(true);

      const signature = await adaptor.adapt({ curve, preSignature, witness });
      expect(await verifies(signature, message, publicKey)).toBe(true);
      const low = noble.Signature.fromBytes(signature);
      expect(low.hasHighS()).toBe(false);
      const preS = bytesToNumberBE(preSignature.subarray(selfContained ? 35 : 32).subarray(0, 32));
      negated.add(Fn.mul(low.s, bytesToNumberBE(witness)) !== preS);

      const { recovery, ...again } = await adaptor.adaptRecoverable(all);
      expect(again.signature).toEqual(signature);
      expect(low.addRecoveryBit(recovery).recoverPublicKey(digest).toBytes()).toEqual(publicKey);

      const high = new noble.Signature(low.r, Fn.neg(low.s));
      for (const seen of [signature, high.toBytes(), low.toBytes('der'), high.toBytes('der')]) {
        expect(await adaptor.extract({ lock, preSignature, signature: seen })).toEqual(witness);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 32 });
    expect(negated.size).toBe(2);
  });

  test("sizes are those of the paper's Table 1, after a header of 3 bytes", async () => {
    const [point, zq, header] = [33, 32, 3];
    const { lock, secretKey, publicKey, preSignature, statement, binding } = await exchange(curve);
    const whole = await adaptor.preSign({ lock, secretKey, digest, selfContained: true });
    expect([publicKey.length, secretKey.length]).toEqual([point, zq]);
    expect([preSignature.length, whole.length]).toEqual([2 * zq, header + point + 4 * zq]);
    expect([statement.length, binding.length, lock.toBytes().length]).toEqual([580, 100, 724]);
  });

  test('a DER signature of 64 bytes is read', async () => {
    const { lock, witness } = await exchange(curve);
    const short = new noble.Signature(2n ** 250n + 5n, 2n ** 204n + 9n);
    const signature = short.toBytes('der');
    expect(signature).toHaveLength(64);
    const preS = Fn.mul(short.s, bytesToNumberBE(witness));
    const preSignature = concatBytes(scalar(short.r), scalar(preS));
    expect(await adaptor.extract({ lock, preSignature, signature })).toEqual(witness);
  });

  test('a batch has n + 1 values of Z and one proof, and settles', async () => {
    const { statement, witness, publicKey, secretKey } = await exchange(curve);
    const others = await Promise.all([1, 2, 3].map(() => adaptor.generateKeyPair({ curve })));
    const counterparties = others.map((other) => other.publicKey);
    const options = { statement, witness, publicKey, context, counterparties };
    const batch = await adaptor.bindBatch(options);
    const lengths = [batch, ...batch.counterparties].map(({ binding }) => binding.length);
    expect(lengths).toEqual([100, 36, 36, 36]);

    for (const [index, { binding, lock }] of batch.counterparties.entries()) {
      const keys = others[index]!;
      const open = { statement, binding, publicKey: keys.publicKey, context };
      await refuses(adaptor.check(open), 'invalid-proof');
      const wrong = { ...open, ...keys, binding: batch.counterparties[(index + 1) % 3]!.binding };
      await refuses(adaptor.check(wrong), 'invalid-proof');
      const stored = (await adaptor.check({ ...open, ...keys })).toBytes();
      await refuses(adaptor.restore({ ...open, stored }), 'invalid-proof');
      const own = await adaptor.restore({ stored, context, ...keys });
      const theirs = await adaptor.check({ statement, binding: batch.binding, publicKey, context });

      const first = await adaptor.preSign({ lock: batch.lock, secretKey, digest });
      expect(await adaptor.preVerify({ lock: theirs, digest, preSignature: first })).toBe(true);
      const preSignature = await adaptor.preSign({ lock: own, ...keys, digest });
      expect(await adaptor.preVerify({ lock, digest, preSignature })).toBe(true);
      const signature = await adaptor.adapt({ lock, preSignature, witness });
      const learnt = await adaptor.extract({ lock: own, preSignature, signature });
      const claim = await adaptor.adapt({ lock: theirs, preSignature: first, witness: learnt });
      expect(noble.verify(claim, digest, publicKey, { prehash: false })).toBe(true);
    }
    const bad = adaptor.bindBatch({ ...options, counterparties: [publicKey, digest] });
    await expect(bad).rejects.toThrow('ounterparties[1]');
    const many = Array.from({ length: 10_001 }, () => publicKey);
    await refuses(adaptor.bindBatch({ ...options, counterparties: many }), 'limit-exceeded');
  });
});

test('a lock outlives the cache and a discarded instance, and memory stays bounded', async () => {
  const { lock, secretKey, publicKey, statement, witness, preSignature } =
    await exchange('secp256k1');
  const instance = await adaptorModule.shared();
  expect(() => instance.invoke('extract', { length: 2 ** 31, fill() {} })).toThrow('discarded');
  const instantiate = vi.spyOn(WebAssembly, 'instantiate');
  expect(await adaptor.preVerify({ lock, digest, preSignature })).toBe(true);
  const { exports } = (await instantiate.mock.results[0]!.value) as WebAssembly.Instance;
  instantiate.mockRestore();

  const keys = await Promise.all(Array.from({ length: 80 }, () => adaptor.generateKeyPair()));
  const counterparties = keys.map((pair) => pair.publicKey);
  const batch = await adaptor.bindBatch({ statement, witness, publicKey, context, counterparties });
  const sizes = [];
  for (const [index, other] of batch.counterparties.entries()) {
    for (let use = 0; use < 12; use++) await adaptor.preSign({ ...other, ...keys[index]!, digest });
    sizes.push((exports.memory as WebAssembly.Memory).buffer.byteLength);
  }
  expect(sizes[79]! - sizes[39]!).toBeLessThan(2 ** 19);
  const later = await adaptor.preSign({ lock, secretKey, digest });
  expect(await adaptor.preVerify({ lock, digest, preSignature: later })).toBe(true);
}, 60_000);

describe('the binary', () => {
  const read = (name: string) => readFileSync(new URL(`../src/generated/${name}`, import.meta.url));

  test('holds no BLS12-381 code', () => {
    const modulus = Buffer.from(numberToBytesLE(bls12_381.fields.Fp.ORDER, 48));
    expect(read('credentials.wasm').includes(modulus)).toBe(true);
    expect(read('adaptor.wasm').includes(modulus)).toBe(false);
    expect(read('adaptor.wasm').toString('latin1')).not.toMatch(/blst|bls12/i);
  });
});
