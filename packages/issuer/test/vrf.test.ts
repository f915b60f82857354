import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bytesToNumberBE, bytesToNumberLE, numberToBytesLE } from '@noble/curves/utils.js';
import { blake3 } from '@noble/hashes/blake3.js';
import * as bbs from '@quorate/sdk/bbs';
import { concat } from '@quorate/sdk/internal/runtime';
import * as vrf from '@quorate/sdk/vrf';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';

import { startBrowser } from '../../../test/support/browser.js';
import { findChromium } from '../../../test/support/index.js';
import { text } from '../../sdk/test/support/shapes.js';
import {
  changeReplies,
  connect,
  REPLY_U,
  REQUEST_PURPOSE,
  reset,
  traffic,
  typesSent,
  watchBinding,
} from './support/masked.js';
import { startRelayedCommittee } from './support/relayed.js';

const { G1, G2, fields } = bls12_381;
const { Fr } = fields;
const DEAL_ROUND = 1;
const chromium = findChromium();
const input = text('ada@example.org');

let net, secretKey, policy;
beforeAll(async () => {
  // Each dealer sends two points of its line, and the key is the sum of the lines at zero.
  const deals = [];
  const stop = watchBinding('ceremonyAdvance', (_ceremony, _identity, inbox) => {
    const messages = inbox.map(({ peer, bytes }) => [peer, bytes]);
    const recipient = BigInt(6 - messages[0][0] - messages[1][0]);
    for (const [dealer, bytes] of messages.filter(([, bytes]) => bytes[1] === DEAL_ROUND)) {
      (deals[dealer - 1] ??= []).push([recipient, bytesToNumberBE(bytes.subarray(-32))]);
    }
  });
  net = await startRelayedCommittee({ policy: (request) => policy(request) });
  stop();
  const atZero = ([[a, atA], [b, atB]]) => Fr.div(Fr.create(b * atA - a * atB), Fr.create(b - a));
  secretKey = deals.map(atZero).reduce((sum, term) => Fr.add(sum, term));
});
beforeEach(() => {
  policy = () => true;
});
afterAll(() => net.close());

function hash(dkLen, tag, ...parts) {
  const fields = [text(`quorate-v1/${tag}`), ...parts];
  return blake3(concat(...fields.flatMap((field) => [numberToBytesLE(field.length, 8), field])), {
    dkLen,
  });
}

/** The format of docs/vrf.md, computed from the secret key. */
function expected(input) {
  const e = Fr.create(bytesToNumberLE(hash(48, 'vrf-input', input)));
  const publicKey = G2.Point.BASE.multiply(secretKey).toBytes();
  const proof = G1.Point.BASE.multiply(Fr.inv(Fr.add(secretKey, e))).toBytes();
  return { publicKey, proof, output: hash(32, 'vrf-output', publicKey, proof) };
}

test.each([0, 1, 1025, 2 ** 20])(
  'noble computes the same from the key, for %i bytes',
  async (length) => {
    const input = Uint8Array.from({ length }, (_, k) => k % 251);
    const result = await (await connect(net)).evaluate({ input });
    expect(result).toMatchObject(expected(input));
    expect(await vrf.verify({ ...result, input })).toBe(true);
  },
);

describe.each([
  ['unreachable', (relay) => (relay.toIssuer = () => relay.cutWallets())],
  ['silent', (relay) => (relay.toIssuer = () => undefined)],
  [
    'silent after its greeting',
    (relay) => (relay.toIssuer = (frame) => frame.type === 'offer' && frame),
  ],
])('an issuer that is %s is left out', (_, fault) => {
  test.each([
    [1, [2, 3]],
    [2, [1, 3]],
  ])('without issuer %i, %j give the same output', async (issuer, signers) => {
    const committee = await connect(net);
    fault(net.issuer(issuer));
    expect(await committee.evaluate({ input, timeout: 8_000 })).toEqual({
      ...expected(input),
      signers,
    });
  });
});

test('40 evaluations at once each get their own output', async () => {
  const committee = await connect(net);
  const inputs = Array.from({ length: 40 }, (_, k) => text(`input ${k}`));
  const results = await Promise.all(
    inputs.map((input) => committee.evaluate({ input, timeout: 120_000 })),
  );
  expect(results).toMatchObject(inputs.map(expected));
});

describe('verify', () => {
  test('gives false for any wrong bytes', async () => {
    const right = { ...expected(input), input };
    expect(await vrf.verify(right)).toBe(true);
    for (const name of ['input', 'output', 'proof']) {
      const bytes = right[name];
      const flipped = [...bytes.keys()].map((k) => bytes.with(k, bytes[k] ^ (1 << (k % 8))));
      const resized = [
        bytes.subarray(1),
        concat(bytes, new Uint8Array(1)),
        concat(bytes, new Uint8Array(999)),
      ];
      for (const wrong of [...flipped, ...resized, new Uint8Array()]) {
        expect(await vrf.verify({ ...right, [name]: wrong })).toBe(false);
      }
    }
    expect(await vrf.verify({ ...right, publicKey: G2.Point.BASE.toBytes() })).toBe(false);
  });

  test('gives false for a proof outside the subgroup, even with its own output', async () => {
    const { publicKey, proof } = expected(input);
    // (0, 2) has order 3, which the pairing does not notice.
    const small = new G1.Point(0n, 2n, 1n);
    const { x, y } = G1.Point.fromBytes(proof).add(small).toAffine();
    const marked = numberToBytesLE(x, 48).reverse();
    marked[0] |= 2n * y > fields.Fp.ORDER ? 0xa0 : 0x80;
    expect(() => G1.Point.fromBytes(marked)).toThrow(/subgroup/);
    for (const proof of [marked, new Uint8Array(48).with(0, 0xc0)]) {
      const output = hash(32, 'vrf-output', publicKey, proof);
      expect(await vrf.verify({ publicKey, input, output, proof })).toBe(false);
    }
  });

  test.each([
    [{ publicKey: new Uint8Array(96) }, 'invalid-key'],
    [{ publicKey: new Uint8Array(96).with(0, 0xc0) }, 'invalid-key'],
    [{ input: 'text' }, 'invalid-argument'],
    [{ input: new Uint8Array(2 ** 20 + 1) }, 'limit-exceeded'],
  ])('names the fault in bad options %#', async (options, code) => {
    await expect(vrf.verify({ ...expected(input), input, ...options })).rejects.toMatchObject({
      code,
    });
  });
});

test('the policy sees the kind and nothing of the input, and can refuse', async () => {
  const [committee, seen] = [await connect(net), []];
  policy = (request) => seen.push(request) > 0;
  const { output, proof } = await committee.evaluate({ input, token: 'token' });
  const common = {
    kind: 'evaluation',
    signers: [1, 2],
    token: 'token',
    claims: {},
    attributes: {},
    predicates: {},
  };
  expect(seen.sort((a, b) => a.issuer - b.issuer)).toEqual(
    [1, 2].map((issuer) => ({ ...common, issuer })),
  );
  expect([input, output, proof].filter((secret) => traffic(net).includes(secret))).toEqual([]);

  policy = ({ issuer }) => issuer === 1 || { allow: false, reason: 'Too many.' };
  await expect(committee.evaluate({ input })).rejects.toMatchObject({
    code: 'refused',
    message: 'Issuer 2 refused: Too many.',
  });
});

test.each([
  ['u', REPLY_U + 31, undefined],
  ['answer in the multiplier', -1, 1],
])('a wrong %s is thrown, and shows in nothing that the wallet sends', async (_, place, issuer) => {
  const committee = await connect(net);
  changeReplies(net.issuer(1), 'masked', (reply) => (reply.subarray(place)[0] ^= 1));
  const error = await committee.evaluate({ input }).catch((error) => error);
  expect([error.code, error.issuer, error.issuers]).toEqual(['misbehaviour', issuer, [1, 2]]);
  await new Promise((resolve) => setTimeout(resolve, 200));
  expect(typesSent(net)).toEqual(['offer,masked', 'offer,masked', '']);
  reset(net);
  expect(await committee.evaluate({ input })).toEqual({ ...expected(input), signers: [1, 2] });
});

test.each([0, 1])('a request that is rewritten to credential key %i is refused', async (shift) => {
  const committee = await connect(net);
  policy = () => expect.fail('the policy was asked');
  for (const relay of net.relays) {
    relay.toIssuer = (frame) => {
      if (frame.type === 'masked') frame.request[REQUEST_PURPOSE] -= 2 - shift;
      return frame;
    };
  }
  await expect(committee.evaluate({ input })).rejects.toMatchObject({
    code: 'invalid-request',
    message: expect.stringContaining('not for this kind of work'),
  });
});

test.skipIf(!chromium)('Chromium evaluates, verifies and hides a signature', async () => {
  reset(net);
  const browser = await startBrowser(chromium);
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const result = await page.evaluate(
    async ({ file, input }) => {
      const { sdk, vrf } = globalThis.quorate;
      const committee = await sdk.Committee.connect(file);
      const evaluation = await committee.evaluate({ input });
      const signed = await committee.sign({ messages: [input], hidden: [0], hideSignature: true });
      return { evaluation, signed, verified: await vrf.verify({ ...evaluation, input }) };
    },
    { file: net.file, input },
  );
  expect(result).toMatchObject({ evaluation: expected(input), verified: true });
  const { signature, publicKey } = result.signed;
  expect(await bbs.verify({ signature, publicKey, messages: [input] })).toBe(true);
  expect(traffic(net).includes(signature.subarray(48))).toBe(false);
});
