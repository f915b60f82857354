import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

import * as bbs from '@quorate/sdk/bbs';
import * as bbsPlus from '@quorate/sdk/bbs-plus';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';

import { pick, SUITES, text } from './support/shapes.js';

// Only these inner modules of the library let a caller choose the `api_id`, and give `s` as a scalar.
const entry = pathToFileURL(
  createRequire(import.meta.url).resolve('@digitalbazaar/bbs-signatures'),
);
const inner = (name) => import(new URL(`bbs/${name}.js`, entry).href);
const { getCiphersuite } = await inner('ciphersuites');
const { CoreProofGen } = await inner('core');
const { create_generators, createApiId, messages_to_scalars, os2ip } = await inner('util');

const MIB = 2 ** 20;
const refused = (call, code, message) =>
  expect(call).rejects.toMatchObject({ code, message: expect.stringMatching(message) });

describe.each([
  { name: 'bbs', scheme: bbs, other: bbsPlus, api: 'H2G_HM2S_' },
  { name: 'bbs-plus', scheme: bbsPlus, other: bbs, api: 'H2G_HM2S_QUORATE_BBS_PLUS_' },
])('$name verifyProofs', ({ scheme, other, api }) => {
  /** Valid proofs under two keys, with both suites and several headers and lengths. */
  const honest = [];
  /** One for each key, from a prover that does not check its signature: only the pairing fails. */
  const forged = [];

  /** Digital Bazaar's proof that `messages` were signed, whether or not they were. */
  async function foreignProof(options, messages) {
    const ciphersuite = getCiphersuite(options.suite);
    const shared = { ciphersuite, api_id: createApiId(ciphersuite.ciphersuite_id, api) };
    const nonce = scheme === bbsPlus ? [os2ip(options.signature.subarray(80))] : [];
    const scalars = [...nonce, ...messages_to_scalars({ ...shared, messages })];
    const proof = await CoreProofGen({
      ...shared,
      PK: options.publicKey,
      signature: options.signature.slice(0, 80),
      generators: create_generators({ ...shared, count: scalars.length + 1 }),
      header: options.header,
      ph: options.presentationHeader,
      messages: scalars,
      disclosed_indexes: [nonce.length],
    });
    return { ...options, proof, disclosed: pick(messages, [0]) };
  }

  beforeAll(async () => {
    const pairs = [await scheme.generateKeyPair(), await scheme.generateKeyPair()];
    for (let index = 0; index < 6; index++) {
      const messages = [...'abcdef'.slice(0, index + 1)].map(text);
      const options = {
        ...pairs[index % 2],
        suite: SUITES[Math.floor(index / 3)],
        header: text(`header ${index}`),
        presentationHeader: text(`nonce ${index}`),
        messages,
        disclose: [index],
        disclosed: pick(messages, [index]),
      };
      options.signature = await scheme.sign(options);
      honest.push({ ...options, proof: await scheme.prove(options) });
    }
    for (const options of honest.slice(0, 2)) {
      forged.push(await foreignProof(options, [text('admin: true')]));
    }
  });

  test('agrees with single calls on random mixes', async () => {
    const [first, second] = honest;
    const wrong = [
      ...forged,
      { ...first, publicKey: second.publicKey },
      { ...first, header: second.header },
      { ...first, presentationHeader: second.presentationHeader },
      { ...first, suite: SUITES[1] },
      { ...first, disclosed: new Map([[0, text('b')]]) },
      { ...first, disclosed: new Map([[7, text('a')]]) },
    ];
    const single = new Map();
    for (const options of [...honest, ...wrong]) {
      single.set(options, await scheme.verifyProof(options));
      expect(single.get(options)).toBe(honest.includes(options));
    }
    const any = fc.oneof(
      { arbitrary: fc.constantFrom(...honest), weight: 4 },
      fc.constantFrom(...forged),
      fc.constantFrom(...wrong),
    );
    const agrees = fc.asyncProperty(fc.array(any, { maxLength: 20, size: 'max' }), async (mix) => {
      expect(await scheme.verifyProofs(mix)).toEqual(mix.map((options) => single.get(options)));
    });
    await fc.assert(agrees, { seed: 1, numRuns: 8, endOnFailure: true });
  });

  test('answers for no proofs, all valid, all forged, and those of the other scheme', async () => {
    expect(await scheme.verifyProofs([])).toEqual([]);
    expect(await scheme.verifyProofs(honest)).toEqual(Array(6).fill(true));
    expect(await scheme.verifyProofs([...forged, ...forged])).toEqual(Array(4).fill(false));
    expect(await other.verifyProofs(honest)).toEqual(Array(6).fill(false));
  });

  test("accepts the forger's proof of what was really signed", async () => {
    const valid = await foreignProof(honest[0], honest[0].messages);
    expect(await scheme.verifyProofs([valid, forged[0], valid])).toEqual([true, false, true]);
  });

  test('malformed proofs are false, and leave their neighbours true', async () => {
    const [valid] = honest;
    const { proof } = valid;
    const identity = new Uint8Array(48).with(0, 0xc0);
    const malformed = [
      new Uint8Array(),
      proof.subarray(1),
      Uint8Array.of(...proof, 0),
      new Uint8Array(proof.length),
      new Uint8Array(proof.length).fill(255),
      Uint8Array.of(...identity, ...identity, ...proof.subarray(96)),
      new Uint8Array(64 * MIB),
    ].map((bytes) => ({ ...valid, proof: bytes }));
    const verdicts = await scheme.verifyProofs([valid, ...malformed, valid]);
    expect(verdicts).toEqual([true, ...malformed.map(() => false), true]);
  });

  test('copies its arguments before it waits', async () => {
    const list = [{ ...honest[0], proof: honest[0].proof.slice() }];
    const verdicts = scheme.verifyProofs(list);
    list.pop().proof.fill(0);
    expect(await verdicts).toEqual([true]);
  });

  test('names the entry with a wrong argument or key', async () => {
    const [valid] = honest;
    for (const [second, code, message] of [
      [undefined, 'invalid-argument', /^In proofs\[1\], options must/],
      [{ ...valid, proof: 'text' }, 'invalid-argument', /^In proofs\[1\], proof must/],
      [{ ...valid, heder: valid.header }, 'invalid-argument', /^In proofs\[1\].*heder/],
      [{ ...valid, header: new Uint8Array(MIB + 1) }, 'limit-exceeded', /^In proofs\[1\], header/],
      [{ ...valid, publicKey: new Uint8Array(96) }, 'invalid-key', /^In proofs\[1\], the public/],
    ]) {
      await refused(scheme.verifyProofs([valid, second]), code, message);
    }
    await refused(scheme.verifyProofs(Array(1)), 'invalid-argument', /proofs\[0\]/);
    await refused(scheme.verifyProofs(valid), 'invalid-argument', /must be an array/);
    await refused(scheme.verifyProofs(), 'invalid-argument', /must be an array/);
  });

  test('takes 1,024 proofs and 32 MiB, and no more', async () => {
    const empty = { ...honest[0], proof: new Uint8Array() };
    const full = [...Array(1023).fill(empty), honest[0]];
    expect(await scheme.verifyProofs(full)).toEqual([...Array(1023).fill(false), true]);
    await refused(scheme.verifyProofs([...full, empty]), 'limit-exceeded', /limit is 1024/);
    await refused(scheme.verifyProofs(Array(2 ** 32 - 1)), 'limit-exceeded', /limit is 1024/);

    const large = Array(32).fill({ ...empty, header: new Uint8Array(MIB) });
    expect(await scheme.verifyProofs(large.slice(1))).toEqual(Array(31).fill(false));
    await refused(scheme.verifyProofs(large), 'limit-exceeded', /up to proofs\[31\]/);
  });
});
