import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

import * as bazaar from '@digitalbazaar/bbs-signatures';
import * as bbs from '@quorate/sdk/bbs';
import * as bbsPlus from '@quorate/sdk/bbs-plus';
import { describe, expect, test } from 'vitest';

import { dockAccepts, nobleAccepts } from './support/bbs-plus.js';
import { forShapes, pick, SUITES, text } from './support/shapes.js';

// Only this inner module of the library lets a caller choose the `api_id`.
const entry = pathToFileURL(
  createRequire(import.meta.url).resolve('@digitalbazaar/bbs-signatures'),
);
const { ProofVerify } = await import(new URL('bbs/interface.js', entry).href);

/** The same shape in the terms of Digital Bazaar's library, which wants positions in order. */
function forBazaar(suite, shape) {
  const positions = shape.disclose.toSorted((left, right) => left - right);
  const disclosedMessages = positions.map((position) => shape.messages[position]);
  return { ...shape, ciphersuite: suite, disclosedMessageIndexes: positions, disclosedMessages };
}

describe.each(SUITES)('%s', (suite) => {
  test("Digital Bazaar's library accepts our BBS keys, signatures and proofs", () =>
    forShapes(6, 0, async (shape) => {
      const keys = await bbs.generateKeyPair({ suite });
      const signature = await bbs.sign({ ...shape, ...keys, suite });
      const proof = await bbs.prove({ ...shape, ...keys, signature, suite });
      const theirs = { ...forBazaar(suite, shape), ...keys, signature, proof };
      expect(await bazaar.secretKeyToPublicKey(theirs)).toEqual(keys.publicKey);
      expect(await bazaar.verifySignature(theirs)).toBe(true);
      expect(await bazaar.verifyProof(theirs)).toBe(true);
    }));

  test("we accept and reproduce Digital Bazaar's signatures, and accept its proofs", () =>
    forShapes(6, 0, async (shape) => {
      const keys = await bazaar.generateKeyPair({ ciphersuite: suite });
      const theirs = { ...forBazaar(suite, shape), ...keys };
      const signature = await bazaar.sign(theirs);
      const proof = await bazaar.deriveProof({ ...theirs, signature });
      const disclosed = pick(shape.messages, shape.disclose);
      const ours = { ...shape, ...keys, suite, signature, proof, disclosed };
      expect(await bbs.sign(ours)).toEqual(signature);
      expect(await bbs.verify(ours)).toBe(true);
      expect(await bbs.verifyProof(ours)).toBe(true);
    }));

  test.each([
    ["the paper's equation on @noble/curves", nobleAccepts, 0],
    ["Dock's verifier", dockAccepts, 1],
  ])('%s accepts our BBS+ signatures, on their own header only', (_, accepts, minMessages) =>
    forShapes(4, minMessages, async (shape) => {
      const options = { ...shape, ...(await bbsPlus.generateKeyPair({ suite })), suite };
      const signature = await bbsPlus.sign(options);
      expect(await accepts({ ...options, signature })).toBe(true);
      expect(await accepts({ ...options, signature, header: text('another') })).toBe(false);
    }),
  );

  test("a BBS+ proof is the draft's proof under our api_id, with s hidden at index 0", () =>
    forShapes(3, 2, async (shape) => {
      const options = { ...shape, ...(await bbsPlus.generateKeyPair({ suite })), suite };
      const proof = await bbsPlus.prove({ ...options, signature: await bbsPlus.sign(options) });
      const { disclosedMessages, disclosedMessageIndexes } = forBazaar(suite, shape);
      const valid = await ProofVerify({
        PK: options.publicKey,
        proof,
        header: shape.header,
        ph: shape.presentationHeader,
        disclosed_messages: disclosedMessages,
        disclosed_indexes: disclosedMessageIndexes.map((position) => position + 1),
        api_id_suffix: 'H2G_HM2S_QUORATE_BBS_PLUS_',
        ciphersuite: suite,
      });
      expect(valid).toBe(true);
    }));
});
