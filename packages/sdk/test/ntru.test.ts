import { readFileSync } from 'node:fs';

import { sha3_512 } from '@noble/hashes/sha3.js';
import { forgeableNtru } from '@quorate/sdk/research/ntru';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

const N = 1024;
const Q = 65537;

const ntru = forgeableNtru({ iUnderstandThatThisIsForgeable: true });
const message = new TextEncoder().encode('pay 1');
const refuses = (call, code) => expect(call).rejects.toMatchObject({ name: 'QuorateError', code });

async function exchange() {
  const all = { ...(await ntru.generateKeyPair()), message, challenge: await ntru.challenge() };
  return { ...all, signature: await ntru.sign(all) };
}

// A second implementation, from the paper and docs/ntru.md. Its sums stay far below 2^53.
const each = (make) => Array.from({ length: N }, (_, index) => make(index));
const mod = (value, modulus) => ((value % modulus) + modulus) % modulus;
const centre = (value) => mod(value + (Q - 1) / 2, Q) - (Q - 1) / 2;
const small = (bytes) => each((i) => Buffer.from(bytes).readInt8(2 + i));
const large = (bytes) => each((i) => Buffer.from(bytes).readUIntLE(2 + 3 * i, 3));
const bits = (bytes) => each((i) => ((bytes[i >> 3] ?? 0) >> (i & 7)) & 1);

function times(left, right) {
  const term = (k, i) => (i <= k ? right[k - i] : -right[N + k - i]);
  return each((k) => centre(left.reduce((sum, value, i) => sum + value * term(k, i), 0)));
}

function passesFigure1({ publicKey, message, challenge, signature }) {
  const [hash, b] = [bits(sha3_512(message)), small(challenge)];
  return times(small(publicKey), large(signature)).every((v, i) => mod(v - b[i], 2) === hash[i]);
}

function withCoefficient(bytes, index, value) {
  const changed = Buffer.from(bytes);
  if (bytes.length === 2 + N) changed.writeInt8(value, 2 + index);
  else changed.writeUIntLE(value, 2 + 3 * index, 3);
  return changed;
}

const misshapen = (bytes) => [
  new Uint8Array(),
  bytes.subarray(0, 1),
  bytes.subarray(0, -1),
  Uint8Array.of(...bytes, 0),
  Buffer.concat([bytes], 2 ** 20),
  bytes.with(1, 0),
];

describe('against plain arithmetic and the SHA3-512 of @noble/hashes', () => {
  test('F is 2f + 1 and F * H is g, with f and g in [-3, 3]', async () => {
    const { secretKey, publicKey } = await ntru.generateKeyPair();
    const f = small(publicKey).map((value, i) => (value - Number(i === 0)) / 2);
    for (const sampled of [f, times(small(publicKey), large(secretKey))]) {
      expect(sampled.filter((value) => ![0, 1, 2, 3].includes(Math.abs(value)))).toEqual([]);
      expect(new Set(sampled.map(Math.abs)).size).toBe(4);
    }
  });

  test('both accept honest and forged signatures, and neither another message', async () => {
    const keys = await ntru.generateKeyPair();
    const property = fc.asyncProperty(fc.uint8Array({ size: 'large' }), async (message) => {
      const all = { ...keys, message, challenge: await ntru.challenge() };
      for (const signature of [await ntru.sign(all), await ntru.forge(all)]) {
        const right = { ...all, signature };
        const wrong = { ...right, message: Uint8Array.of(...message, 0) };
        expect([passesFigure1(right), await ntru.verify(right)]).toEqual([true, true]);
        expect([passesFigure1(wrong), await ntru.verify(wrong)]).toEqual([false, false]);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 5, examples: [[new Uint8Array()]] });
  });

  test('the forgery is Hash(M) + B, and an honest signature is masked afresh', async () => {
    const all = await exchange();
    const [hash, b] = [bits(sha3_512(message)), small(all.challenge)];
    const forged = await ntru.forge({ message, challenge: all.challenge });
    expect(large(forged)).toEqual(each((i) => mod(hash[i] + b[i], Q)));
    expect(await ntru.sign(all)).not.toEqual(all.signature);
  });

  test('a sum of ciphertexts decrypts to the XOR', async () => {
    const { secretKey: encryptionKey, publicKey: decryptionKey } = await ntru.generateKeyPair();
    const [a, b] = fc.sample(fc.uint8Array({ minLength: 128, maxLength: 128 }), { seed: 1 });
    const left = await ntru.encrypt({ encryptionKey, plaintext: a });
    const right = await ntru.encrypt({ encryptionKey, plaintext: b });
    expect(times(small(decryptionKey), large(left)).map((v) => mod(v, 2))).toEqual(bits(a));
    const ciphertext = await ntru.add({ left, right });
    expect(await ntru.decrypt({ decryptionKey, ciphertext })).toEqual(a.map((x, i) => x ^ b[i]));
  });
});

test('values stored in version 1 still open', async () => {
  const text = readFileSync(new URL('fixtures/ntru-v1.json', import.meta.url), 'utf8');
  const { plaintext, ciphertext, ...all } = JSON.parse(text, (_, value) =>
    typeof value === 'string' ? new Uint8Array(Buffer.from(value, 'base64')) : value,
  );
  expect(await ntru.verify(all)).toBe(true);
  expect(await ntru.verify({ ...all, signature: await ntru.sign(all) })).toBe(true);
  expect(await ntru.decrypt({ decryptionKey: all.publicKey, ciphertext })).toEqual(plaintext);
});

describe('bad input', () => {
  test('a malformed signature gives false', async () => {
    const all = await exchange();
    const { signature } = all;
    // Congruent to the right value, so only the range check can refuse it.
    const unreduced = withCoefficient(signature, N - 1, large(signature)[N - 1] + Q);
    for (const bad of [...misshapen(signature), signature.with(0, 2), unreduced]) {
      expect(await ntru.verify({ ...all, signature: bad })).toBe(false);
    }
  });

  test.each([
    ['verify', 'publicKey', 'invalid-key', { 0: [0, 9, -7], 1023: [1, 8, -8, -128] }],
    ['sign', 'secretKey', 'invalid-key', { 0: [Q], 1023: [2 ** 24 - 1] }],
    ['sign', 'challenge', 'malformed', { 0: [4], 1023: [-4] }],
    ['verify', 'challenge', 'malformed', { 0: [4] }],
    ['forge', 'challenge', 'malformed', { 0: [4] }],
    ['encrypt', 'encryptionKey', 'invalid-key', { 0: [Q] }],
    ['decrypt', 'decryptionKey', 'invalid-key', { 0: [0] }],
    ['decrypt', 'ciphertext', 'malformed', { 0: [Q] }],
    ['add', 'left', 'malformed', { 0: [Q] }],
    ['add', 'right', 'malformed', { 0: [Q] }],
  ])('%s refuses a bad %s with %s', async (operation, name, code, coefficients) => {
    const all = await exchange();
    const plaintext = new Uint8Array(128);
    Object.assign(all, { encryptionKey: all.secretKey, decryptionKey: all.publicKey, plaintext });
    all.ciphertext = all.left = all.right = await ntru.encrypt(all);
    const call = (value) => ntru[operation]({ ...all, [name]: value });
    await call(all[name]);
    for (const bad of [...misshapen(all[name]), all.signature]) await refuses(call(bad), code);
    for (const [index, values] of Object.entries(coefficients)) {
      for (const value of values) {
        await refuses(call(withCoefficient(all[name], Number(index), value)), code);
      }
    }
    await refuses(call(all[name].with(0, 2)), 'unsupported-version');
    for (const bad of [undefined, 'text', [1]]) await refuses(call(bad), 'invalid-argument');
  });

  test('wrong options, sizes and limits are refused', async () => {
    const all = await exchange();
    await refuses(ntru.sign(), 'invalid-argument');
    await refuses(ntru.verify({ ...all, mesage: message }), 'invalid-argument');
    await refuses(ntru.sign({ ...all, message: new Uint8Array(2 ** 24 + 1) }), 'limit-exceeded');
    for (const length of [0, 127, 129]) {
      const options = { encryptionKey: all.secretKey, plaintext: new Uint8Array(length) };
      await refuses(ntru.encrypt(options), 'invalid-argument');
    }
  });
});
