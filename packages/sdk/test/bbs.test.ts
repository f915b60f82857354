import { runInNewContext } from 'node:vm';

import * as bbs from '@quorate/sdk/bbs';
import * as bbsPlus from '@quorate/sdk/bbs-plus';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';

import { forShapes, pick, SUITES, text } from './support/shapes.js';

const MIB = 2 ** 20;
const messages = ['a', 'b', 'c'].map(text);

async function expectCode(promise, code, message = /./) {
  const error = await promise.then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(bbs.QuorateError);
  expect(error.code).toBe(code);
  expect(error.message).toMatch(message);
}

describe.each([
  { name: 'bbs', scheme: bbs, other: bbsPlus, signatureBytes: 80, proofBytes: 272 },
  { name: 'bbs-plus', scheme: bbsPlus, other: bbs, signatureBytes: 112, proofBytes: 304 },
])('$name', ({ scheme, other, signatureBytes, proofBytes }) => {
  /** Options that every call accepts, with `a` disclosed. */
  let valid;
  const calls = ['sign', 'verify', 'prove', 'verifyProof'];

  beforeAll(async () => {
    const headers = { header: text('header'), presentationHeader: text('nonce') };
    valid = { ...(await scheme.generateKeyPair()), ...headers, messages, disclose: [0] };
    valid.signature = await scheme.sign(valid);
    valid.proof = await scheme.prove(valid);
    valid.disclosed = pick(messages, [0]);
  });

  test('exports the documented names and no others', () => {
    const names = [...calls, 'verifyProofs', 'generateKeyPair', 'init', 'QuorateError'];
    expect(Object.keys(scheme).sort()).toEqual(names.sort());
  });

  test.each(SUITES)('signs, verifies and proves any shape with %s', (suite) =>
    forShapes(15, 0, async (shape) => {
      const options = { ...valid, ...shape, suite };
      const signature = await scheme.sign(options);
      const proof = await scheme.prove({ ...options, signature });
      const hidden = shape.messages.length - shape.disclose.length;
      expect([signature.length, proof.length]).toEqual([signatureBytes, proofBytes + 32 * hidden]);
      expect(await scheme.verify({ ...options, signature })).toBe(true);
      const disclosed = pick(shape.messages, shape.disclose.toReversed());
      expect(await scheme.verifyProof({ ...options, proof, disclosed })).toBe(true);
    }),
  );

  test('absent options mean the SHA-256 suite, empty headers and nothing disclosed', async () => {
    const { secretKey, publicKey } = valid;
    const signature = await scheme.sign({ secretKey, publicKey, messages });
    const proof = await scheme.prove({ publicKey, signature, messages });
    expect(await scheme.verifyProof({ publicKey, proof })).toBe(true);
    const empty = new Uint8Array();
    const spelt = { suite: SUITES[0], header: empty, presentationHeader: empty };
    expect(await scheme.verifyProof({ publicKey, proof, ...spelt, disclosed: new Map() })).toBe(
      true,
    );
  });

  test('another scheme, suite, key or header fails', async () => {
    expect([await other.verify(valid), await other.verifyProof(valid)]).toEqual([false, false]);
    const { publicKey } = await scheme.generateKeyPair();
    for (const change of [{ suite: SUITES[1] }, { publicKey }, { header: undefined }]) {
      expect(await scheme.verify({ ...valid, ...change })).toBe(false);
      expect(await scheme.verifyProof({ ...valid, ...change })).toBe(false);
      await expectCode(scheme.prove({ ...valid, ...change }), 'invalid-signature');
    }
    expect(await scheme.verifyProof({ ...valid, presentationHeader: text('old') })).toBe(false);
  });

  test('changed, reordered, missing or extra messages fail', async () => {
    for (const list of ['abx', 'acb', 'ab', 'abcd', '']) {
      const options = { ...valid, messages: [...list].map(text), disclose: [] };
      expect(await scheme.verify(options)).toBe(false);
      await expectCode(scheme.prove(options), 'invalid-signature');
    }
  });

  test('an unsigned message added to the disclosed ones fails, at any position', async () => {
    for (const position of [0, 1, 2, 3, 4, 2048, 2 ** 32 - 1]) {
      const disclosed = new Map([...valid.disclosed, [position, text('admin: true')]]);
      expect(await scheme.verifyProof({ ...valid, disclosed })).toBe(false);
    }
    for (const disclosed of [new Map(), new Map([[1, messages[0]]]), pick(messages, [0, 1])]) {
      expect(await scheme.verifyProof({ ...valid, disclosed })).toBe(false);
    }
  });

  test.each([
    ['verify', 'signature'],
    ['verifyProof', 'proof'],
  ])('%s answers false for any wrong %s bytes', async (call, name) => {
    const right = valid[name];
    const answer = (bytes) => scheme[call]({ ...valid, [name]: bytes });
    const flipped = fc
      .nat(8 * right.length - 1)
      .map((bit) => right.with(bit >> 3, right[bit >> 3] ^ (1 << (bit & 7))));
    const cut = fc.nat(right.length - 1).map((length) => right.subarray(0, length));
    const extended = fc.constantFrom(1, 32, 32 * 2049, 64 * MIB).map((extra) => {
      const bytes = new Uint8Array(right.length + extra).fill(1);
      bytes.set(right);
      return bytes;
    });
    const random = fc.uint8Array({ minLength: right.length, maxLength: right.length });
    const wrong = fc.oneof({ arbitrary: flipped, weight: 6 }, cut, extended, random);
    const isRefused = fc.asyncProperty(wrong, async (bytes) => (await answer(bytes)) === false);
    await fc.assert(isRefused, { seed: 1, numRuns: 80, endOnFailure: true });
    expect(await answer(right)).toBe(true);
  });

  test('unusable keys are reported as such', async () => {
    const identity = new Uint8Array(96).with(0, 0xc0);
    for (const publicKey of [identity, new Uint8Array(96), valid.publicKey.subarray(1)]) {
      for (const call of calls) {
        await expectCode(scheme[call]({ ...valid, publicKey }), 'invalid-key', /public key/);
      }
    }
    for (const secretKey of [new Uint8Array(32), new Uint8Array(32).fill(255), valid.publicKey]) {
      await expectCode(scheme.sign({ ...valid, secretKey }), 'invalid-key', /secret key must/);
    }
    const { secretKey } = await scheme.generateKeyPair();
    await expectCode(scheme.sign({ ...valid, secretKey }), 'invalid-key', /one key pair/);
  });

  test.each([
    ['sign', { secretKey: 'key' }, /secretKey/],
    ['sign', { messages: undefined }, /messages/],
    ['sign', { messages: ['text'] }, /messages\[0\].*TextEncoder/],
    ['sign', { header: null }, /header/],
    ['sign', { suite: 'SHA-256' }, /BLS12-381-SHA-256/],
    ['sign', { heder: text('misspelt') }, /heder/],
    ['verify', { signature: [1, 2] }, /signature/],
    ['verify', { publicKey: undefined }, /publicKey/],
    ['prove', { disclose: [0.5] }, /disclose\[0\]/],
    ['prove', { disclose: [-1] }, /disclose\[0\]/],
    ['prove', { disclose: [2 ** 32] }, /disclose\[0\]/],
    ['prove', { disclose: [3] }, /no position 3 among 3/],
    ['prove', { disclose: [1, 1] }, /twice/],
    ['prove', { presentationHeader: 'nonce' }, /presentationHeader/],
    ['verifyProof', { proof: new ArrayBuffer(8) }, /proof/],
    ['verifyProof', { disclosed: { 0: messages[0] } }, /Map/],
    ['verifyProof', { disclosed: new Map([['0', messages[0]]]) }, /position/],
    ['verifyProof', { disclosed: new Map([[0, 'a']]) }, /Uint8Array/],
  ])('%s names the wrong argument in %o', (call, change, message) =>
    expectCode(scheme[call]({ ...valid, ...change }), 'invalid-argument', message),
  );

  test('a call without options rejects instead of throwing', async () => {
    for (const call of calls) await expectCode(scheme[call](), 'invalid-argument');
    await expectCode(scheme.generateKeyPair(null), 'invalid-argument');
  });

  test('takes Buffers, views and values from another realm', async () => {
    const view = (bytes) => Buffer.concat([Buffer.alloc(3), bytes]).subarray(3);
    const disclosed = runInNewContext('new Map([[0, new Uint8Array([97])]])');
    const options = { ...valid, publicKey: view(valid.publicKey), proof: view(valid.proof) };
    expect(await scheme.verifyProof({ ...options, disclosed })).toBe(true);
    const secretKey = view(valid.secretKey);
    const signature = await scheme.sign({ ...options, secretKey, messages: messages.map(view) });
    expect(await scheme.verify({ ...valid, signature })).toBe(true);
    expect([...secretKey]).toEqual([...valid.secretKey]);
  });

  test('works at each limit', async () => {
    const many = Array.from({ length: 2048 }, (_, index) => new Uint8Array(8192).fill(index));
    const header = new Uint8Array(MIB);
    const options = {
      ...valid,
      messages: many,
      header,
      presentationHeader: header,
      disclose: [2047],
    };
    const proof = await scheme.prove({ ...options, signature: await scheme.sign(options) });
    const disclosed = pick(many, [2047]);
    expect(await scheme.verifyProof({ ...options, proof, disclosed })).toBe(true);
  });

  test('refuses what is past a limit', async () => {
    const tooMany = Array(2049).fill(messages[0]);
    for (const [call, change] of [
      ['sign', { messages: tooMany }],
      ['verify', { messages: Array(2 ** 32 - 1) }],
      ['sign', { messages: [new Uint8Array(16 * MIB), messages[0]] }],
      ['sign', { header: new Uint8Array(MIB + 1) }],
      ['prove', { presentationHeader: new Uint8Array(MIB + 1) }],
      ['prove', { disclose: [...tooMany.keys()] }],
      ['verifyProof', { disclosed: new Map(tooMany.entries()) }],
    ]) {
      await expectCode(scheme[call]({ ...valid, ...change }), 'limit-exceeded', /limit is \d+/);
    }
  });
});
