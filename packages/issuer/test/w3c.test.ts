// W3C copies from a real committee, against Digital Bazaar's library and against cheating holders.

import { contexts } from '@digitalbazaar/credentials-context';
import { Committee, Verifier } from '@quorate/sdk';
import { deriveW3c, exportW3c, verifyW3c } from '@quorate/sdk/w3c';
import { decode, encode } from 'cborg';
import fc from 'fast-check';
import { afterAll, afterEach, expect, test, vi } from 'vitest';

import * as peer from '../../../bench/support/digital-bazaar-w3c.mjs';
import { isUsableName } from '../../sdk/src/w3c/statements.js';
import {
  DAY,
  newWallet,
  origin,
  refusal,
  setClock,
  show,
} from '../../sdk/test/support/credentials.js';
import { startLocalCommittee } from '../src/index.js';

const { '@context': context } = contexts.get('https://www.w3.org/ns/credentials/v2');
/** Those that hold only inside another kind of node. */
const scopedTerms = Object.values(context).flatMap((term) => Object.keys(term['@context'] ?? {}));
const usable = [...new Set(scopedTerms)].filter(
  (name) => /^[a-z]/i.test(name) && isUsableName(name),
);

const values = {
  name: 'Ada',
  description: `"quoted" \\ \\u001f ${String.fromCharCode(...Array(32).keys())}\x7f\x80 é \u2028 😀`,
  a: -(2 ** 53 - 1),
  a1: false,
  'a.b-c': '1990-05-17',
  photo: Uint8Array.of(251, 255, 0),
};
const kinds = {
  name: 'string',
  description: 'string',
  a: 'integer',
  a1: 'boolean',
  'a.b-c': 'date',
  photo: 'bytes',
};
const credentials = [
  { type: 'member', w3c: true, attributes: kinds },
  { type: 'club:guest/x', w3c: true, scheme: 'bbs-plus', attributes: { name: 'string' } },
  { type: 'empty', w3c: true, attributes: {} },
  {
    type: 'terms',
    w3c: true,
    attributes: Object.fromEntries(usable.map((name) => [name, 'string'])),
  },
  { type: 'plain', attributes: { name: 'string' } },
];
const local = await startLocalCommittee({ threshold: 2, size: 3, credentials });
const [committee, wallet] = [await Committee.connect(local.file), await newWallet()];
afterAll(() => (committee.close(), local.close()));
afterEach(() => void vi.useRealTimers());

const trust = [{ file: local.file, types: ['member'] }];
const presentationHeader = Uint8Array.of(1, 2, 3);
const request = (type, attributes, more) =>
  wallet.request({ committee, type, attributes, ...more });
const card = await request('member', values);
const derive = (disclose, { id } = card) =>
  deriveW3c({ wallet, credential: id, disclose, presentationHeader });
const verify = (credential, more) => verifyW3c({ credential, trust, presentationHeader, ...more });
const bytesOf = ({ proof }) => Buffer.from(proof.proofValue.slice(1), 'base64url');
const partsOf = (document) => decode(bytesOf(document).subarray(3), { useMaps: true });

function withPart(document, index, change) {
  const parts = partsOf(document);
  parts[index] = change(parts[index]);
  const bytes = Buffer.concat([bytesOf(document).subarray(0, 3), encode(parts)]);
  return {
    ...document,
    proof: { ...document.proof, proofValue: `u${bytes.toString('base64url')}` },
  };
}

/** Each library verifies what the other derives. */
async function crossCheck(held, disclose) {
  const shown = Object.fromEntries(disclose.map((name) => [name, held.attributes[name]]));
  const options = { trust: [local.file], type: held.type };
  const ours = await derive(disclose, held);
  expect(await peer.verify(ours, presentationHeader)).toBe(true);
  expect(await verify(JSON.stringify(ours), options)).toEqual(shown);
  const base = await exportW3c({ wallet, credential: held.id });
  const theirs = await peer.derive(base, disclose, presentationHeader);
  expect(await verify(theirs, options)).toEqual(shown);
  // Nothing but the proof tells which wallet derived it.
  expect(partsOf(theirs).slice(1)).toEqual(partsOf(ours).slice(1));
}

test.each([[[]], [['a', 'name']], [Object.keys(values)]])(
  'both directions, disclosing %j',
  (disclose) => crossCheck(card, disclose),
);

test('both orders of labels, in base and derived credentials', async () => {
  const cases = new Map();
  for (let k = 0; cases.size < 2; k++) {
    // The order follows from hashes, of which one depends on the type and the key alone.
    const type = k % 2 ? 'member' : 'club:guest/x';
    const held = await request(type, k % 2 ? { ...values, a: k } : { name: `${k}` });
    cases.set(partsOf(await exportW3c({ wallet, credential: held.id }))[3][0], held);
    expect(k).toBeLessThan(2000);
  }
  for (const held of cases.values()) await crossCheck(held, Object.keys(held.attributes));
});

test('a type with BBS+, with no attributes, or with any term that the context leaves free', async () => {
  await crossCheck(await request('club:guest/x', { name: '' }, { hideSignature: true }), ['name']);
  await crossCheck(await request('empty', {}), []);
  expect(usable).toEqual(expect.arrayContaining(['issuer', 'proof', 'validUntil']));
  await crossCheck(
    await request('terms', Object.fromEntries(usable.map((name) => [name, name]))),
    usable,
  );
});

test("no other term of the W3C's context can name an attribute", () => {
  const terms = Object.keys(context).filter((name) => /^[a-z]/i.test(name));
  expect(terms.filter(isUsableName).sort()).toEqual(['description', 'name']);
});

test('any text is signed as the peer reads it', () =>
  fc.assert(
    fc.asyncProperty(
      fc.stringOf(fc.oneof(fc.ascii(), fc.fullUnicode(), fc.constant('\\')), {
        minLength: 40,
        maxLength: 80,
      }),
      async (name) => {
        fc.pre(!name.includes('_:'));
        const derived = await derive(['name'], await request('club:guest/x', { name }));
        expect(await peer.verify(derived, presentationHeader)).toBe(true);
      },
    ),
    { seed: 2023, numRuns: 4 },
  ));

test('the card is an ordinary one, and its copy ends on a step that many share', async () => {
  const verifier = new Verifier({ origin, trust: [local.file] });
  expect((await show(verifier, wallet, { type: 'member', disclose: ['name'] })).attributes).toEqual(
    { name: 'Ada' },
  );
  const [step, end] = [(365 * DAY * 1000) / 8, card.w3c.expires.getTime()];
  expect([end % step, Math.floor((card.expires - end) / step)]).toEqual([0, 0]);
  const derived = await derive([]);
  expect(new Date(derived.validUntil)).toEqual(card.w3c.expires);
  expect(partsOf(await derive([]))[0]).not.toEqual(partsOf(derived)[0]);
  setClock(end);
  await refusal(verify(derived), 'expired');
  await refusal(derive([]), 'expired');
});

test('a holder can change nothing', async () => {
  const honest = await derive(['a', 'name']);
  const subject = (changes) => ({
    ...honest,
    credentialSubject: { ...honest.credentialSubject, ...changes },
  });
  const { a, ...rest } = honest.credentialSubject;
  const [w3c, vocabulary] = honest['@context'];
  const flip = (bytes) => bytes.map((byte, k) => byte ^ Number(k === 200));
  const cheats = {
    'invalid-proof': [
      subject({ name: 'Eve' }),
      subject({ a: 1 }),
      { ...honest, validUntil: '2999-01-01T00:00:00Z' },
      withPart(
        { ...honest, credentialSubject: { ...rest, name: undefined, a, description: 'Ada' } },
        3,
        () => [0, 3],
      ),
      withPart(honest, 0, flip),
      withPart(honest, 1, (labels) => new Map([...labels].map(([key, label]) => [key, 1 - label]))),
      withPart(honest, 2, (indexes) => indexes.slice(1)),
      withPart(honest, 3, ([first, second]) => [first - 1, second]),
      withPart(honest, 4, () => Uint8Array.of(9)),
      withPart(honest, 5, () => 0),
    ],
    'invalid-presentation': [
      { ...honest, '@context': [w3c, { ...vocabulary, a: 'urn:quorate:member#a1' }] },
      { ...honest, '@context': [w3c] },
      { ...honest, type: [...honest.type, 'Admin'] },
      { ...honest, id: 'urn:x' },
      JSON.stringify(honest).replace('{', '{"__proto__":{},'),
      { ...honest, validUntil: honest.validUntil.replace('Z', '.000Z') },
      { ...honest, proof: { ...honest.proof, proofPurpose: 'authentication' } },
      subject({ type: 'Admin' }),
    ],
    'invalid-attribute': [
      subject({ a: `${a}` }),
      { ...honest, credentialSubject: { ...rest, admin: true } },
    ],
    'unknown-type': [subject({ a1: true }), await derive([], await request('empty', {}))],
    'untrusted-committee': [{ ...honest, issuer: honest.issuer.slice(0, -1) }],
    malformed: [
      await exportW3c({ wallet, credential: card.id }),
      { ...honest, proof: { ...honest.proof, cryptosuite: 'ecdsa-sd-2023' } },
      { ...honest, proof: [honest.proof] },
      { ...honest, validUntil: undefined },
      '{',
      null,
    ],
    'limit-exceeded': [' '.repeat(2 ** 23), withPart(honest, 4, () => new Uint8Array(2 ** 17))],
  };
  expect(await verify(honest)).toEqual({ a, name: 'Ada' });
  for (const [code, documents] of Object.entries(cheats))
    for (const document of documents) await refusal(verify(document), code);

  const other = { presentationHeader: 'another visit' };
  await refusal(verify(honest, other), 'invalid-proof');
  await refusal(
    verify(
      withPart(honest, 4, () => new TextEncoder().encode('another visit')),
      other,
    ),
    'invalid-proof',
  );
  for (const presentationHeader of [undefined, ''])
    await refusal(verify(honest, { presentationHeader }), 'invalid-argument');
  await refusal(verify(honest, { presentationHeader: 'é'.repeat(2 ** 15 + 1) }), 'limit-exceeded');
  expect(await verify(honest, { disclose: ['name', 'a'] })).toEqual({ a, name: 'Ada' });
  for (const disclose of [['a'], ['a', 'a1', 'name']])
    await refusal(verify(honest, { disclose }), 'invalid-presentation');
});

test('any damage to a credential is refused with a code', async () => {
  const honest = await derive(['a', 'photo']);
  const paths = ['', 'proof', 'credentialSubject'].flatMap((outer) =>
    Object.keys(honest[outer] ?? honest).map((inner) => [outer, inner]),
  );
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.string16bits(), fc.constant(undefined));
  const damaged = fc
    .tuple(fc.constantFrom(...paths), value)
    .map(([[outer, inner], value]) =>
      outer
        ? { ...honest, [outer]: { ...honest[outer], [inner]: value } }
        : { ...honest, [inner]: value },
    );
  const cut = fc.tuple(fc.nat(40), fc.uint8Array({ minLength: 1 })).map(([at, bytes]) => {
    const proofValue = `u${Buffer.concat([bytesOf(honest).subarray(0, at), bytes]).toString('base64url')}`;
    return { ...honest, proof: { ...honest.proof, proofValue } };
  });
  await fc.assert(
    fc.asyncProperty(fc.oneof(damaged, cut), async (document) => {
      await expect(verify(document)).rejects.toMatchObject({ name: 'QuorateError' });
    }),
    { seed: 2023, numRuns: 400 },
  );
});

test('attributes that could be of two trusted types need the type', async () => {
  const all = { trust: [local.file] };
  expect(await verify(await derive(['a1']), all)).toEqual({ a1: false });
  const named = await derive(['name']);
  expect((await refusal(verify(named, all), 'invalid-argument')).message).toMatch(/Pass the type/);
  await refusal(verify(named, { ...all, type: 'club:guest/x' }), 'unknown-type');
  await refusal(verify(named, { ...all, type: 'plain' }), 'unknown-type');
  await refusal(
    verify(named, { trust: [{ file: local.file, types: ['plain'] }] }),
    'invalid-argument',
  );
  await refusal(verify(named, { trust: [{ file: local.file, every: 1n }] }), 'invalid-argument');
  await refusal(verify(named, { trust: [{ ...local.file, threshold: 3 }] }), 'invalid-committee');
});

test('a wallet says what it cannot request or derive', async () => {
  for (const name of ['a_:b0', '<urn:bnid:x'])
    await refusal(request('member', { ...values, name }), 'invalid-attribute');
  const plain = await request('plain', { name: 'a_:b0' });
  expect(plain.w3c).toBeUndefined();
  await refusal(derive([], plain), 'no-credential');
  await refusal(derive([], { id: 'none' }), 'no-credential');
  await refusal(derive(['type']), 'invalid-attribute');
  await refusal(deriveW3c({ wallet, credential: card, presentationHeader }), 'invalid-argument');
});
