// One sign-in for all issuers, at the peer oidc-provider in each of its ways to give claims.

import { Committee, defineCredential, memoryStore, Verifier, Wallet } from '@quorate/sdk';
import { signIn } from '@quorate/sdk/sign-in';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';

import { walletWarnings } from '../src/cli/wallet/warnings.js';
import { oidcPolicy, startLocalCommittee } from '../src/index.js';
import { startOpenId, walletUrl } from './support/open-id.js';

const student = defineCredential({
  type: 'student',
  attributes: {
    name: 'string',
    university: 'string',
    year: 'integer',
    resident: 'boolean',
    faculty: { type: 'string', optional: true },
  },
});
const began = Date.now();
const dayIn = (days) => new Date(began + days * 86_400_000).toISOString().slice(0, 10);
const profile = {
  name: 'Test Student',
  year: '3',
  resident: 'true',
  faculty: '',
  ends: dayIn(400),
};
const accounts = {
  ...Object.fromEntries('abcdefg'.split('').map((login) => [login, { ...profile }])),
  leaving: { ...profile, ends: dayIn(20) },
  left: { ...profile, ends: dayIn(-2) },
  unfit: { ...profile, year: 'third' },
};
const claims = {
  name: 'name',
  year: { claim: 'year', convert: true },
  resident: { claim: 'resident', convert: true },
  faculty: { claim: 'faculty', emptyIsAbsent: true },
};
const SETTINGS = {
  plain: {},
  asked: { features: { claimsParameter: { enabled: true } } },
  implicit: {},
  neither: { features: { dPoP: { enabled: false } } },
};

const providers = {};
const seen = [];
let local, committee;

beforeAll(async () => {
  for (const [id, settings] of Object.entries(SETTINGS))
    providers[id] = await startOpenId({ id, accounts, settings });
  const entries = Object.values(providers).map(({ entry }) => ({
    ...entry,
    claims,
    values: { university: `University ${entry.id}` },
    validUntil: { claim: 'ends' },
    ...(entry.id === 'implicit' && { responseType: 'id_token' }),
  }));
  const policy = oidcPolicy({ providers: entries, decide: (request) => seen.push(request) > 0 });
  local = await startLocalCommittee({ threshold: 2, size: 3, credentials: [student], policy });
  committee = await Committee.connect(local.file);
});

afterAll(async () => {
  committee?.close();
  await local?.close();
  for (const each of Object.values(providers)) each.close();
});

const newWallet = () => Wallet.open({ passphrase: 'correct horse battery', store: memoryStore() });
const signInAt = (provider, login, options = {}) =>
  signIn({ committee, provider, walletUrl, authorize: providers[provider].as(login), ...options });
const request = (wallet, token, more = {}) =>
  wallet.request({
    committee,
    type: student,
    attributes: token.attributes(student),
    token,
    ...more,
  });

test.each([
  ['plain', 'a', false, 'UserInfo'],
  ['plain', 'b', true, 'UserInfo'],
  ['asked', 'a', false, 'the ID token'],
  ['implicit', 'a', true, 'the ID token'],
])('at %s, %s signs in once and gets a card (hideSignature: %s), by %s', async (...row) => {
  const [id, login, hideSignature, source] = row;
  const { issuer, requests, pages } = providers[id];
  for (const log of [requests, pages, seen]) log.length = 0;
  const card = await request(await newWallet(), await signInAt(id, login), { hideSignature });
  expect(card.attributes).toEqual({
    name: 'Test Student',
    university: `University ${id}`,
    year: 3,
    resident: true,
  });
  expect(pages).toEqual(['login', 'consent']);
  expect(requests.includes('/me')).toBe(source === 'UserInfo');
  expect(seen.at(-1).token.split(' ')).toHaveLength(source === 'UserInfo' ? 3 : 1);
  // As the release spelt it.
  expect(seen.at(-1).account).toBe(JSON.stringify([issuer, login]));
});

test('an issuer can do nothing at the provider with what it is sent', async () => {
  const token = await signInAt('plain', 'c');
  const [, accessToken, proof] = (await token.token()).split(' ');
  const status = async (authorization, dpop, method = 'GET') => {
    const headers = { authorization, ...(dpop && { dpop }) };
    return (await fetch(`${providers.plain.issuer}/me`, { method, headers })).status;
  };
  expect(await status(`Bearer ${accessToken}`)).toBe(401);
  expect(await status(`DPoP ${accessToken}`)).toBeGreaterThanOrEqual(400);
  expect(await status(`DPoP ${accessToken}`, proof, 'POST')).toBe(401);
  expect(await status(`DPoP ${accessToken}`, proof)).toBe(200);
  expect(await status(`DPoP ${accessToken}`, proof)).toBe(401);
});

test("another account's UserInfo does not count", async () => {
  const [own, other] = [await signInAt('plain', 'd'), await signInAt('plain', 'e')];
  const [idToken] = (await own.token()).split(' ');
  const mixed = { ...own, token: async () => (await other.token()).replace(/^\S+/, idToken) };
  await expect(request(await newWallet(), mixed)).rejects.toThrow(
    "not give this account's details",
  );
});

test('a provider with no safe way to give claims is named, with its settings', async () => {
  const token = await signInAt('neither', 'a');
  const advice = /features\.claimsParameter, features\.dPoP, or conformIdTokenClaims: false/;
  expect(await token.token()).not.toContain(' ');
  expect(() => token.attributes(student)).toThrow(advice);
  const attributes = { name: 'n', university: 'University neither', year: 1, resident: true };
  const order = { committee, type: student, attributes, token };
  await expect((await newWallet()).request(order)).rejects.toThrow(advice);
  expect(await walletWarnings(local.file)).toEqual([expect.stringMatching(advice)]);
});

test('a claim that cannot be converted is named as of another type', async () => {
  const token = await signInAt('asked', 'unfit');
  expect(() => token.attributes('student')).toThrow(
    '"year" as text, and the attribute takes a number',
  );
});

test.each([{ year: 4 }, { university: 'University asked' }, { faculty: 'Law' }])(
  'a wallet that changes %j is refused',
  async (lie) => {
    const token = await signInAt('plain', 'f');
    const attributes = { ...token.attributes(student), ...lie };
    await expect(request(await newWallet(), token, { attributes })).rejects.toThrow(
      'does not match',
    );
  },
);

describe('the wallet', () => {
  test("refuses an answer that came to another provider's address", async () => {
    const authorize = async (url) =>
      String(await providers.plain.as('a')(url)).replace('/plain/', '/asked/');
    await expect(signInAt('plain', 'a', { authorize })).rejects.toThrow('did not come from');
  });

  test.each([
    ['another state', (state) => `?code=x&state=${state}x`, 'unreachable'],
    ['a no', (state) => `?error=access_denied&state=${state}`, 'refused'],
  ])('reports %s', async (_, query, code) => {
    const iss = encodeURIComponent(providers.plain.issuer);
    const authorize = async ({ searchParams }) =>
      `${walletUrl}sign-in/plain/${query(searchParams.get('state'))}&iss=${iss}`;
    providers.plain.requests.length = 0;
    await expect(signInAt('plain', 'a', { authorize })).rejects.toMatchObject({ code });
    expect(providers.plain.requests).not.toContain('/token');
  });

  test('asks with PKCE, for no refresh token, and can be cancelled', async () => {
    const cancel = new AbortController();
    const authorize = vi.fn(() => (cancel.abort(), new Promise(() => {})));
    const signingIn = signInAt('plain', 'a', { authorize, signal: cancel.signal });
    await expect(signingIn).rejects.toMatchObject({ code: 'closed' });
    expect(Object.fromEntries(authorize.mock.calls[0][0].searchParams)).toMatchObject({
      response_type: 'code',
      code_challenge_method: 'S256',
      scope: 'openid profile',
    });
  });

  test('knows only the providers of the committee file', async () => {
    for (const provider of [undefined, 'other']) {
      const options = { committee, provider, walletUrl, authorize: expect.fail };
      await expect(signIn(options)).rejects.toThrow('Use one of: plain, asked, implicit, neither.');
    }
    const forged = structuredClone(local.file);
    forged.providers[0].issuer = 'https://false.example';
    await expect(Committee.connect(forged)).rejects.toMatchObject({ code: 'invalid-committee' });
  });
});

describe('expiry', () => {
  test('is shortened to the day that the provider gives, and refused once that is past', async () => {
    const wallet = await newWallet();
    const token = await signInAt('asked', 'leaving');
    // The wallet knows the day by itself. One that does not is told.
    expect(token.validUntil).toBe(dayIn(20));
    const card = await request(wallet, { ...token, validUntil: undefined });
    expect(card.expires.toISOString()).toBe(`${dayIn(20)}T23:59:59.000Z`);
    const origin = 'https://shop.example';
    const verifier = new Verifier({ origin, trust: [local.file] });
    const asked = await verifier.createRequest({ type: student, disclose: ['year'] });
    const answer = await wallet.present(asked, { origin });
    expect((await verifier.verify(answer, { request: asked })).attributes).toEqual({ year: 3 });
    await expect(request(wallet, await signInAt('asked', 'left'))).rejects.toMatchObject({
      code: 'refused',
      message: expect.stringContaining(dayIn(-2)),
    });
  });

  test('moves on with a renewal, which takes the values of that day', async () => {
    const wallet = await newWallet();
    const original = accounts.g;
    onTestFinished(() => void (accounts.g = original));
    accounts.g = { ...profile, ends: dayIn(20) };
    const { id } = await request(wallet, await signInAt('plain', 'g'));
    accounts.g = { ...profile, ends: dayIn(40), year: '4' };
    const token = await signInAt('plain', 'g');
    const renewed = await wallet.renew(id, { token, attributes: token.attributes(student) });
    expect([renewed.attributes.year, renewed.expires.toISOString().slice(0, 10)]).toEqual([
      4,
      dayIn(40),
    ]);
    expect(await wallet.credentials()).toEqual([renewed]);
  });
});
