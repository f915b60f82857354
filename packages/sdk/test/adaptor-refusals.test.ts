import { concatBytes } from '@noble/curves/utils.js';
import { describe, expect, test } from 'vitest';

import * as adaptor from '../src/adaptor.js';
import { context, CURVES, digest, exchange, flipped, refuses, scalar } from './support/adaptor.js';

describe.each(CURVES)('$curve', async ({ curve, noble }) => {
  const ours = await exchange(curve);
  const other = await exchange(curve);
  const { open, lock, secretKey, publicKey, witness, statement, preSignature } = ours;
  const badScalars = [scalar(0n), scalar(noble.Point.Fn.ORDER), digest.subarray(1)];
  const badPairs = (pair: Uint8Array) =>
    badScalars.flatMap((bad) => [
      concatBytes(bad, pair.subarray(32)),
      concatBytes(pair.subarray(0, 32), bad),
    ]);

  test('proofs hold only for their own context, statement and key', async () => {
    await refuses(adaptor.check({ ...open, context: digest }), 'invalid-proof');
    await refuses(adaptor.bind({ statement, secretKey, context: digest }), 'invalid-proof');
    await refuses(adaptor.check({ ...open, statement: other.statement }), 'invalid-proof');
    await refuses(adaptor.check({ ...open, publicKey: other.publicKey }), 'invalid-proof');
    await refuses(adaptor.check({ statement, publicKey, context }), 'invalid-proof');
    await refuses(adaptor.check({ ...open, binding: statement }), 'malformed');
    const foreignY = concatBytes(other.statement.subarray(0, 36), statement.subarray(36));
    await refuses(adaptor.bind({ statement: foreignY, secretKey, context }), 'invalid-proof');
  });

  test('a stored lock is checked again in full', async () => {
    const text = JSON.parse(JSON.stringify({ lock })).lock as string;
    const restored = await adaptor.restore({ stored: `\ufeff ${text}\r\n`, publicKey, context });
    expect(await adaptor.preVerify({ lock: restored, digest, preSignature })).toBe(true);
    const stored = lock.toBytes();
    await refuses(adaptor.restore({ stored, publicKey, context: digest }), 'invalid-proof');
    await refuses(adaptor.restore({ stored, publicKey: other.publicKey, context }), 'invalid-key');
    for (let position = 0; position < stored.length; position += position < 45 ? 1 : 7) {
      await refuses(adaptor.restore({ stored: flipped(stored, position), publicKey, context }));
    }
    const longer = concatBytes(stored, Uint8Array.of(0));
    await refuses(adaptor.restore({ stored: longer, publicKey, context }), 'malformed');
  });

  test('nothing but a checked lock is a lock', async () => {
    const copies = [{ ...lock }, Object.create(lock), JSON.parse(JSON.stringify(lock))];
    for (const fake of [...copies, lock.toBytes(), null, undefined] as adaptor.Lock[]) {
      await refuses(adaptor.preSign({ lock: fake, secretKey, digest }), 'invalid-lock');
      await refuses(adaptor.preVerify({ lock: fake, digest, preSignature }), 'invalid-lock');
    }
  });

  test('another key is refused, before and after the right one has signed', async () => {
    const fresh = await adaptor.check({ statement, publicKey, witness, context });
    for (const each of [fresh, fresh, lock]) {
      await refuses(
        adaptor.preSign({ lock: each, secretKey: other.secretKey, digest }),
        'invalid-key',
      );
    }
    await refuses(adaptor.check({ ...open, secretKey: other.secretKey }), 'invalid-key');
  });

  test('a wrong witness is refused', async () => {
    const wrong = { lock, digest, preSignature, witness: other.witness };
    await refuses(adaptor.adapt(wrong), 'invalid-witness');
    await refuses(adaptor.adaptRecoverable(wrong), 'invalid-witness');
    await refuses(adaptor.bind({ ...open, witness: other.witness }), 'invalid-witness');
    const signature = await adaptor.adapt({ curve, preSignature, witness: other.witness });
    await refuses(adaptor.extract({ lock, preSignature, signature }), 'invalid-signature');
  });

  test('a changed pre-signature, digest or lock gives false', async () => {
    const whole = await adaptor.preSign({ lock, secretKey, digest, selfContained: true });
    const changed = [preSignature, whole].flatMap((pre) =>
      [...pre].map((_, at) => flipped(pre, at)),
    );
    for (const bad of [...changed, ...badPairs(preSignature), new Uint8Array(5000)]) {
      expect(await adaptor.preVerify({ lock, digest, preSignature: bad })).toBe(false);
    }
    expect(await adaptor.preVerify({ lock: other.lock, digest, preSignature })).toBe(false);
    const elsewhere = { lock, digest: flipped(digest, 0), preSignature, witness };
    expect(await adaptor.preVerify(elsewhere)).toBe(false);
    await refuses(adaptor.adaptRecoverable(elsewhere), 'invalid-signature');
  });

  test('extract refuses unrelated signatures and loose DER', async () => {
    const good = await adaptor.adapt({ lock, preSignature, witness });
    const der = noble.Signature.fromBytes(good).toBytes('der');
    const second = await adaptor.preSign({ lock, secretKey, digest: flipped(digest, 0) });
    for (const signature of [
      await adaptor.adapt({ lock, preSignature: second, witness }),
      flipped(good, 31),
      ...badPairs(good),
      concatBytes(der, Uint8Array.of(1)),
      concatBytes(Uint8Array.of(0x30, 0x81), der.subarray(1)),
      concatBytes(Uint8Array.of(0x30, der[1]! + 1, 2, der[3]! + 1, 0), der.subarray(4)),
      flipped(der, 0),
    ]) {
      await refuses(adaptor.extract({ lock, preSignature, signature }), 'invalid-signature');
    }
  });

  test('zero, out-of-range and off-curve values get typed errors', async () => {
    for (const bad of badScalars) {
      await refuses(adaptor.preSign({ lock, secretKey: bad, digest }), 'invalid-key');
      await refuses(adaptor.adapt({ curve, preSignature, witness: bad }), 'invalid-witness');
    }
    for (const bad of badPairs(preSignature)) {
      await refuses(adaptor.adapt({ curve, preSignature: bad, witness }), 'invalid-signature');
    }
    const withX = (x: bigint) => concatBytes(Uint8Array.of(2), scalar(x));
    const offCurve = [1n, 2n, 5n, 7n].map(withX).find((key) => !noble.utils.isValidPublicKey(key))!;
    for (const bad of [offCurve, withX(noble.Point.Fp.ORDER), new Uint8Array(33)]) {
      await refuses(adaptor.check({ ...open, publicKey: bad }), 'invalid-key');
      for (const name of ['statement', 'binding'] as const) {
        const bytes = concatBytes(open[name].subarray(0, 3), bad, open[name].subarray(36));
        await refuses(adaptor.check({ ...open, [name]: bytes }), 'malformed');
      }
    }
    await refuses(adaptor.preSign({ lock, secretKey, digest: publicKey }), 'invalid-argument');
    await refuses(adaptor.createStatement({ context: new Uint8Array(2 ** 21) }), 'limit-exceeded');
  });

  test('a mix of curves or versions is named', async () => {
    const foreign = curve === 'P-256' ? 'secp256k1' : 'P-256';
    const { binding } = await exchange(foreign);
    const whole = await adaptor.preSign({ lock, secretKey, digest, selfContained: true });
    await refuses(adaptor.check({ ...open, binding }), 'curve-mismatch');
    await refuses(adaptor.check({ ...open, curve: foreign }), 'curve-mismatch');
    await refuses(adaptor.preSign({ lock, secretKey, digest, curve: foreign }), 'curve-mismatch');
    await refuses(
      adaptor.adapt({ preSignature: whole, witness, curve: foreign }),
      'curve-mismatch',
    );
    await refuses(
      adaptor.check({ ...open, statement: flipped(statement, 0) }),
      'unsupported-version',
    );
  });
});
