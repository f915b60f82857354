// @noble/post-quantum implements round 3 of Falcon, which shares its mathematics with fn-dsa but
// not its bytes. These tests convert what can be converted, and pin down what cannot.

import { createHash } from 'node:crypto';

import { falcon1024padded, falcon512padded } from '@noble/post-quantum/falcon.js';
import * as falcon from '@quorate/sdk/falcon';
import { beforeAll, describe, expect, test } from 'vitest';

const Q = 12289;
const [message, context] = [Buffer.from('message'), Buffer.from('context')];

// fn-dsa packs the lowest bit first, and round 3 the highest.
const reverse = (bits) => [...bits].reverse().join('');
const binary = (value, width) => value.toString(2).padStart(width, '0');
const highFirst = (bytes) => Array.from(bytes, (byte) => binary(byte, 8)).join('');
const lowFirst = (bytes) => Array.from(bytes, (byte) => reverse(binary(byte, 8))).join('');
const chunks = (bits, width) => bits.match(new RegExp(`.{${width}}`, 'g'));
const numbers = (fields) => fields.map((bits) => parseInt(bits, 2));
const fieldsOf = (bytes, width) => chunks(lowFirst(bytes), width).map(reverse);
const repack = (bytes, width) => numbers(chunks(fieldsOf(bytes, width).join(''), 8));

const shake = (outputLength, ...parts) =>
  createHash('shake256', { outputLength }).update(Buffer.concat(parts)).digest();
const centre = (value) => value - Q * Math.round(value / Q);

/** The values of `h` at the roots of X^n + 1, in bit-reversed order. 7 has order 2048 modulo Q. */
function ntt(h) {
  const powers = [1];
  while (powers.length < 2048) powers.push((powers.at(-1) * 7) % Q);
  return h.map((_, index) => {
    const odd = 2 * parseInt(reverse(binary(index, Math.log2(h.length))), 2) + 1;
    const root = powers[(odd * 1024) / h.length];
    return h.reduceRight((sum, coefficient) => (sum * root + coefficient) % Q, 0);
  });
}

/** The squared length of (c - s2 * h, s2), by schoolbook multiplication. */
function squaredNorm(h, signature, representative) {
  const n = h.length;
  const s2 = [...lowFirst(signature.subarray(41)).matchAll(/(.)(.{7})(0*)1/gy)].map(
    ([, sign, low, high]) =>
      (sign === '1' ? -1 : 1) * (parseInt(reverse(low), 2) + 128 * high.length),
  );
  expect(s2).toHaveLength(n);
  const stream = shake(4 * n, signature.subarray(1, 41), representative);
  const s1 = Array.from({ length: 2 * n }, (_, index) => stream.readUInt16LE(2 * index))
    .filter((draw) => draw < 5 * Q)
    .slice(0, n);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) s1[(i + j) % n] -= (i + j < n ? 1 : -1) * s2[i] * h[j];
  }
  return [...s1.map(centre), ...s2].reduce((sum, value) => sum + value ** 2, 0);
}

describe.each([
  [512, falcon512padded, 6, 34_034_726],
  [1024, falcon1024padded, 5, 70_265_242],
])('degree %i', (degree, noble, width, bound) => {
  let ours, secretKey, publicKey, h;
  beforeAll(async () => {
    ours = await falcon.generateKeyPair({ degree });
    const end = 2 + (2 * degree * width) / 8;
    secretKey = Uint8Array.from([
      ours.secretKey[1],
      ...repack(ours.secretKey.subarray(2, end), width),
      ...ours.secretKey.subarray(end, end + degree),
    ]);
    publicKey = noble.getPublicKey(secretKey);
    h = numbers(chunks(highFirst(publicKey.subarray(1)), 14));
  });
  const representative = (mode, context, ...content) =>
    shake(
      64,
      shake(64, ours.publicKey.subarray(1)),
      Uint8Array.of(mode, context.length),
      context,
      ...content,
    );

  test('noble derives the same public key from our secret one', () => {
    expect(numbers(fieldsOf(ours.publicKey.subarray(2), 14))).toEqual(ntt(h));
  });

  test('noble can sign with our trapdoor', () => {
    expect(noble.verify(noble.sign(message, secretKey), message, publicKey)).toBe(true);
  });

  test("our signature is a short vector for noble's public key", async () => {
    const signature = await falcon.sign({ ...ours, message, context });
    const norm = (mode) => squaredNorm(h, signature, representative(mode, context, message));
    expect(norm(0)).toBeLessThanOrEqual(bound);
    expect(norm(1)).toBeGreaterThan(bound);
  });

  test('so is a response, in the pre-hashed mode', async () => {
    const origin = 'https://shop.example';
    const challenge = await new falcon.Authenticator({ origin }).createChallenge();
    const response = await falcon.respond({
      secretKey: ours.secretKey,
      challenge,
      origin,
      message,
    });
    const field = (bytes) => [Uint8Array.of(bytes.length, 0, 0, 0), bytes];
    const nonce = Buffer.from(challenge.nonce, 'base64url');
    const content = Buffer.concat([...field(Buffer.from(origin)), ...field(nonce), message]);
    const signed = representative(
      1,
      Buffer.from('quorate falcon response v1'),
      Buffer.from('060960864801650304020a', 'hex'),
      createHash('sha3-512').update(content).digest(),
    );
    const signature = Buffer.from(response.signature, 'base64url');
    expect(squaredNorm(h, signature, signed)).toBeLessThanOrEqual(bound);
  });

  test("neither accepts the other's signatures, though header and size agree", async () => {
    const [mine, theirs] = [
      await falcon.sign({ ...ours, message }),
      noble.sign(message, secretKey),
    ];
    expect([mine[0], mine.length]).toEqual([theirs[0], theirs.length]);
    expect(noble.verify(mine, message, publicKey)).toBe(false);
    expect(await falcon.verify({ ...ours, message, signature: theirs })).toBe(false);
    await expect(falcon.verify({ publicKey, message, signature: theirs })).rejects.toMatchObject({
      code: 'unsupported-version',
    });
  });
});
