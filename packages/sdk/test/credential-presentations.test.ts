import * as bazaar from '@digitalbazaar/bbs-signatures';
import { defineCredential, memoryStore, Verifier } from '@quorate/sdk';
import { checkPresentation, schemasOf } from '@quorate/sdk/internal/protocol';
import { fromBase64Url, fromHex, Reader } from '@quorate/sdk/internal/runtime';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';

import {
  ada,
  answer,
  DAY,
  idCard,
  linkingRuns,
  newWallet,
  openVault,
  origin,
  passphrase,
  refusal,
  setClock,
  show,
  startIssuers,
} from './support/credentials.js';

const plusCard = { ...idCard, type: 'plus-card', scheme: 'bbs-plus' };
const ticket = defineCredential({
  type: 'ticket',
  validFor: DAY,
  attributes: {
    holder: 'string',
    born: 'date',
    code: 'bytes',
    seat: { type: 'integer', optional: true },
    note: { type: 'string', optional: true },
  },
});
const adasTicket = { holder: ada.name, born: ada.birthDate, code: Uint8Array.of(7, 7) };
const stores = { own: memoryStore(), stranger: memoryStore() };

let home, abroad, trust, verifier, wallet, stranger, card, stub;
beforeAll(async () => {
  home = await startIssuers([idCard, plusCard, ticket]);
  abroad = await startIssuers([{ ...ticket, type: 'visa' }, idCard], { size: 2 });
  trust = [home.file, { file: abroad.file, types: ['visa'] }];
  verifier = new Verifier({ origin, trust });
  [wallet, stranger] = [await newWallet(stores.own), await newWallet(stores.stranger)];
  const { committee } = home;
  card = await wallet.request({ committee, type: idCard, attributes: ada });
  stub = await wallet.request({ committee, type: ticket, attributes: adasTicket });
  await wallet.request({ committee, type: plusCard, attributes: ada });
  await wallet.request({ committee: abroad.committee, type: 'visa', attributes: adasTicket });
  await stranger.request({ committee, type: idCard, attributes: ada });
});
afterAll(() => Promise.all([home.close(), abroad.close()]));
afterEach(() => vi.useRealTimers());

describe.each(['id-card', 'plus-card'])('%s', (type) => {
  test('discloses what is asked and no more', async () => {
    const query = { type, disclose: ['points', 'country'], pseudonym: true };
    const { request, presentation } = await answer(verifier, wallet, query);
    expect(JSON.stringify(presentation)).not.toMatch(/Ada Example|1990-05|member/);
    expect(await verifier.verify(presentation, { request })).toStrictEqual({
      type,
      committee: home.key,
      onePerAccount: false,
      attributes: { country: 'DE', points: -42 },
      selfAsserted: {},
      pseudonym: expect.stringMatching(/^[0-9a-f]{96}$/),
      also: [],
      request,
    });
  });

  test.each([
    ['birthDate', { max: '1990-05-17' }, { max: '1990-05-16' }],
    ['birthDate', { min: '1990-05-17' }, { min: '1990-05-18' }],
    [
      'birthDate',
      { min: '0001-01-01', max: '9999-12-31' },
      { min: '1900-01-01', max: '1969-12-31' },
    ],
    ['points', { min: -42 }, { min: -41 }],
    ['points', { max: -42 }, { max: -43 }],
    ['points', { min: -42, max: -42 }, { min: 42, max: 42 }],
    ['points', { min: Number.MIN_SAFE_INTEGER, max: Number.MAX_SAFE_INTEGER }, { min: 0 }],
    ['points', { oneOf: [1, -42, 1] }, { oneOf: [42] }],
    ['points', { oneOf: [-42, 5], max: 0 }, { oneOf: [-42, 5], min: 0 }],
    ['birthDate', { oneOf: ['1990-05-17'] }, { oneOf: ['1990-05-18'] }],
    ['country', { oneOf: ['AT', 'CH', 'DE'] }, { oneOf: ['AT', 'de'] }],
    ['member', { oneOf: [true] }, { oneOf: [false] }],
  ])('proves %s %j and not %j', async (name, met, unmet) => {
    expect((await show(verifier, wallet, { type, prove: { [name]: met } })).attributes).toEqual({});
    const request = await verifier.createRequest({ type, prove: { [name]: unmet } });
    const { message } = await refusal(wallet.present(request, { origin }), 'unsatisfied');
    expect(message).toContain(`"${name}"`);
    expect(message).not.toContain(String(ada[name]));

    // A holder who proves the easier predicate under the same nonce is found out.
    request.credentials[0].prove = { [name]: met };
    await refusal(
      verifier.verify(await wallet.present(request, { origin }), { request }),
      'invalid-proof',
    );
  });
});

describe('predicates', () => {
  test('take bytes, and lists of 256', async () => {
    const oneOf = Array.from({ length: 256 }, (_, k) => Buffer.from([7, k]));
    await show(verifier, wallet, { type: ticket, prove: { code: { oneOf } } });
    const prove = { code: { oneOf: oneOf.slice(8) } };
    await refusal(show(verifier, wallet, { type: ticket, prove }), 'unsatisfied');
  });

  test.each([
    { seat: { max: 10 } },
    { seat: { min: Number.MIN_SAFE_INTEGER } },
    { seat: { oneOf: [0] } },
    { note: { oneOf: [''] } },
  ])('are not met by an absent value: %j', (prove) =>
    refusal(show(verifier, wallet, { type: ticket, prove }), 'unsatisfied'),
  );

  test('also apply to a disclosed value', async () => {
    const query = (min) => ({ type: idCard, disclose: ['points'], prove: { points: { min } } });
    expect((await show(verifier, wallet, query(-42))).attributes).toEqual({ points: -42 });
    await refusal(show(verifier, wallet, query(-41)), 'unsatisfied');
  });
});

describe('several credentials', () => {
  const equal = { holder: 'name', born: 'birthDate' };

  test('prove equal values unseen, also across committees', async () => {
    const also = [
      { type: ticket, equal },
      { type: 'visa', equal, disclose: ['code'] },
      { type: plusCard },
    ];
    const { request, presentation } = await answer(verifier, wallet, { type: idCard, also });
    expect(JSON.stringify(presentation)).not.toContain(ada.name);
    expect((await verifier.verify(presentation, { request })).also).toEqual([
      { type: 'ticket', committee: home.key, attributes: {}, selfAsserted: {} },
      {
        type: 'visa',
        committee: abroad.key,
        attributes: { code: adasTicket.code },
        selfAsserted: {},
      },
      { type: 'plus-card', committee: home.key, attributes: {}, selfAsserted: {} },
    ]);
  });

  test('cannot pass unequal values for equal', async () => {
    const also = [{ type: ticket, equal: { holder: 'country' } }];
    const request = await verifier.createRequest({ type: idCard, also });
    expect((await refusal(wallet.present(request, { origin }), 'unsatisfied')).message).toContain(
      '"holder"',
    );
    request.credentials[1].equal = { holder: 'name' };
    await refusal(
      verifier.verify(await wallet.present(request, { origin }), { request }),
      'invalid-proof',
    );
  });

  test('are chosen so that they fit, newest first', async () => {
    const attributes = { ...ada, name: 'Ada Married', points: 5 };
    const { id } = await wallet.request({ committee: home.committee, type: idCard, attributes });
    const points = async (query, options) =>
      (await show(verifier, wallet, { type: idCard, disclose: ['points'], ...query }, options))
        .attributes.points;
    expect(await points({})).toBe(5);
    expect(await points({}, { credentials: [card.id] })).toBe(-42);
    expect(await points({ prove: { points: { max: 0 } } })).toBe(-42);
    expect(await points({ also: [{ type: ticket, equal }] })).toBe(-42);
    await refusal(wallet.remove({ id }), 'invalid-argument');
    await wallet.remove(id);
    await refusal(points({}, { credentials: [id] }), 'no-credential');
  });
});

test('a credential copied to another wallet proves nothing there, alone or pooled', async () => {
  const { credentials } = await (await openVault(stores.own)).read();
  const copy = credentials.find(({ id }) => id === stub.id);
  const vault = await openVault(stores.stranger);
  await vault.update((state) => ({ ...state, credentials: [...state.credentials, copy] }));
  expect(await stranger.credentials()).toContainEqual(stub);
  await refusal(show(verifier, stranger, { type: ticket }), 'damaged');
  await refusal(show(verifier, stranger, { type: idCard, also: [{ type: ticket }] }), 'damaged');
  await stranger.remove(stub.id);
});

describe('expiry', () => {
  test('is validFor from now, a year unless given', () => {
    const daysLeft = ({ expires }) => Math.ceil((expires - Date.now()) / 1000 / DAY);
    expect([daysLeft(stub), daysLeft(card)]).toEqual([1, 365]);
  });

  test('is checked to the second, and not revealed', async () => {
    setClock(stub.expires - 1000);
    const { request: timely, presentation } = await answer(verifier, wallet, { type: ticket });
    const seconds = Buffer.alloc(4);
    seconds.writeUInt32LE(stub.expires / 1000);
    const proof = Buffer.from(presentation.proof, 'base64url');
    expect([proof.includes(seconds), proof.includes(seconds.reverse())]).toEqual([false, false]);
    expect(Object.keys(presentation.credentials[0])).toEqual(['type', 'committee', 'attributes']);
    await verifier.verify(presentation, { request: timely });

    setClock(stub.expires);
    const request = await verifier.createRequest({ type: ticket });
    await refusal(wallet.present(request, { origin }), 'expired');
    const backdated = await wallet.present({ ...request, time: request.time - 1 }, { origin });
    await refusal(verifier.verify(backdated, { request }), 'invalid-proof');
    await refusal(show(verifier, wallet, { type: idCard, also: [{ type: ticket }] }), 'expired');
  });

  test.each([-1300, 700])(
    'cannot be searched for by a request that is %i seconds off',
    async (shift) => {
      const request = await verifier.createRequest({ type: idCard });
      await refusal(
        wallet.present({ ...request, time: request.time + shift }, { origin }),
        'expired',
      );
    },
  );
});

describe('a pseudonym', () => {
  async function pseudonymOf(
    holder,
    { at = origin, pseudonym = true, type = 'id-card', credentials } = {},
  ) {
    const site = new Verifier({ origin: at, trust });
    return (await show(site, holder, { type, pseudonym }, { origin: at, credentials })).pseudonym;
  }

  test('is the same only for one holder, origin and scope', async () => {
    const all = () =>
      Promise.all([
        pseudonymOf(wallet),
        pseudonymOf(stranger),
        ...['https://poll.example', 'http://shop.example', `${origin}:8443`].map((at) =>
          pseudonymOf(wallet, { at }),
        ),
        ...['poll-1', 'poll-2'].map((scope) => pseudonymOf(wallet, { pseudonym: { scope } })),
      ]);
    const first = await all();
    expect(new Set(first).size).toBe(7);
    expect(await all()).toEqual(first);
    expect(await pseudonymOf(wallet, { at: 'HTTPS://Shop.Example:443/' })).toBe(first[0]);
    expect(await pseudonymOf(wallet, { type: 'plus-card' })).toBe(first[0]);
    expect(await pseudonymOf(wallet, { type: 'visa' })).not.toBe(first[0]);
    expect(await pseudonymOf(wallet, { pseudonym: false })).toBeUndefined();
  });

  test('survives renewal and a restored backup', async () => {
    const pseudonym = { scope: 'poll-1' };
    const before = await pseudonymOf(wallet, { pseudonym });
    const { id } = await wallet.request({
      committee: home.committee,
      type: idCard,
      attributes: ada,
    });
    expect(await pseudonymOf(wallet, { pseudonym, credentials: [id] })).toBe(before);
    await wallet.remove(id);

    const [backup, restored] = [await wallet.export(), await newWallet()];
    await restored.import(backup, { passphrase });
    expect(await pseudonymOf(restored, { pseudonym })).toBe(before);
    await refusal(stranger.import(backup, { passphrase }), 'invalid-argument');
  });

  test("cannot be swapped for another's", async () => {
    const { request, presentation } = await answer(verifier, wallet, {
      type: idCard,
      pseudonym: true,
    });
    for (const pseudonym of [await pseudonymOf(stranger), 'c0'.padEnd(96, '0'), 'ff'.repeat(48)]) {
      await refusal(verifier.verify({ ...presentation, pseudonym }, { request }), 'invalid-proof');
    }
  });
});

test('a preview is exactly what is sent', async () => {
  const prove = { birthDate: { max: '2008-12-25' }, country: { oneOf: ['DE', 'FR'] } };
  const request = await verifier.createRequest({
    type: idCard,
    disclose: ['points'],
    prove,
    pseudonym: { scope: 'poll-1' },
    also: [{ type: ticket, disclose: ['seat', 'code'], equal: { holder: 'name' } }],
  });
  const preview = await wallet.preview(request, { origin });
  const presentation = await wallet.present(request, { origin });
  const committee = home.key;
  expect(preview).toEqual({
    origin,
    pseudonym: { value: presentation.pseudonym, scope: 'poll-1' },
    credentials: [
      {
        id: card.id,
        type: 'id-card',
        committee,
        attributes: { points: -42 },
        absent: [],
        predicates: prove,
        equal: {},
      },
      {
        id: stub.id,
        type: 'ticket',
        committee,
        attributes: { code: adasTicket.code },
        absent: ['seat'],
        predicates: {},
        equal: { holder: 'name' },
      },
    ],
  });
  expect(presentation).toEqual({
    version: 2,
    nonce: request.nonce,
    credentials: [
      { type: 'id-card', committee, attributes: { points: -42 } },
      { type: 'ticket', committee, attributes: { code: 'Bwc', seat: null } },
    ],
    pseudonym: expect.any(String),
    proof: expect.any(String),
  });
  await verifier.verify(presentation, { request });
});

test('two answers to one request share no bytes that a stranger does not', async () => {
  const prove = { birthDate: { max: '2008-12-25' }, country: { oneOf: ['DE', 'FR'] } };
  const request = await verifier.createRequest({
    type: idCard,
    disclose: ['points', 'member'],
    prove,
  });
  const all = await Promise.all(
    [wallet, wallet, stranger].map((each) => each.present(request, { origin })),
  );
  const [first, second, other] = all.map(({ proof }) => Buffer.from(proof, 'base64url'));
  expect(linkingRuns(first, second, other)).toEqual([]);
  expect(linkingRuns(first, first, other).length).toBeGreaterThan(1000);
  expect({ ...all[0], proof: first.length }).toEqual({ ...all[2], proof: other.length });
});

test('two disclosed attributes and an age proof take at most 3 kB', async () => {
  const query = {
    type: idCard,
    disclose: ['country', 'name'],
    prove: { birthDate: { max: '2008-12-25' } },
  };
  const { presentation } = await answer(verifier, wallet, query);
  expect(JSON.stringify(presentation).length).toBeLessThanOrEqual(3000);
});

test("Digital Bazaar's library accepts the CFRG proof inside", async () => {
  const { request, presentation } = await answer(verifier, wallet, {
    type: idCard,
    disclose: ['country', 'member', 'points'],
    prove: { birthDate: { max: '2008-12-25' } },
    pseudonym: true,
  });
  const { headers } = await checkPresentation(presentation, request, origin, schemasOf(home.file));
  const list = (reader) => reader.list(1, () => reader.bytes());
  const {
    presentationHeader,
    headers: [header],
  } = headers;
  const [[proof]] = Reader.whole(fromBase64Url(presentation.proof), (reader) => [
    list(reader),
    reader.rest(),
  ]);
  const accepts = (country) =>
    bazaar.verifyProof({
      ciphersuite: 'BLS12-381-SHA-256',
      publicKey: fromHex(home.key),
      proof,
      header,
      presentationHeader,
      // After the secret, the expiry and birthDate come country and member.
      disclosedMessageIndexes: [3, 4],
      disclosedMessages: [new TextEncoder().encode(`\x01${country}`), Uint8Array.of(3, 1)],
    });
  expect([await accepts('DE'), await accepts('FR')]).toEqual([true, false]);
});
