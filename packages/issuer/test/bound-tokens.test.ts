// Each check of a key-bound sign-in refuses alone, against a provider that signs whatever we like.

import { generateKeyPairSync, sign } from 'node:crypto';

import { Committee, memoryStore, Wallet } from '@quorate/sdk';
import { nonceFor, signedPartOf } from '@quorate/sdk/internal/protocol';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';

import { oidcPolicy } from '../src/index.js';
import { newKey, startProvider } from './support/provider.js';
import { startRelayedCommittee } from './support/relayed.js';

const now = () => Math.floor(Date.now() / 1000);
const card = { type: 'card', attributes: { name: 'string' } } as const;
let provider, entry, holder;

function keyPair() {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signNow = (message) =>
    sign('sha256', message, { key: privateKey, dsaEncoding: 'ieee-p1363' });
  const key = new Uint8Array(publicKey.export({ format: 'der', type: 'spki' }).subarray(-65));
  return { key, signNow, sign: async (message) => signNow(message) };
}

async function idToken(changes = {}, key = undefined) {
  const claims = { aud: 'wallet', iat: now(), nonce: await nonceFor(holder.key), name: 'Test' };
  return provider.token({ ...claims, ...changes }, key);
}

function discoverable(changes = {}) {
  return (response) => {
    const { issuer, jwks, keys } = provider;
    const metadata = { issuer, jwks_uri: jwks, userinfo_endpoint: `${issuer}/me`, ...changes };
    if (response.req.url === '/me') return provider.userInfo(response);
    const body = response.req.url === '/jwks' ? { keys: keys.map(({ jwk }) => jwk) } : metadata;
    response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
  };
}

beforeAll(async () => {
  [provider, holder] = [await startProvider(), keyPair()];
  provider.respond = discoverable();
  entry = {
    id: 'p',
    name: 'P',
    issuer: provider.issuer,
    clientId: 'wallet',
    claims: { name: 'name' },
  };
});
afterAll(() => provider.close());

describe('the policy', () => {
  async function attempt(token, { own = {}, signed = own, key = holder.key } = {}) {
    const policy = oidcPolicy({ providers: [{ ...entry, ...own }] });
    return policy.signIn({
      token: await token,
      issuer: 1,
      key,
      providers: [{ ...entry, ...signed }],
    });
  }
  const refusal = (reason) => ({ allow: false, reason: expect.stringMatching(reason) });

  test('accepts a good token, as the account of the release', async () => {
    const account = JSON.stringify([provider.issuer, 'holder']);
    expect(await attempt(idToken({ azp: 'wallet' }))).toMatchObject({ account });
  });

  test.each([
    [{ nonce: undefined }, /bound to another key/],
    [{ nonce: 'other' }, /bound to another key/],
    [{ iat: now() - 660 }, /last ten minutes/],
    [{ iat: now() + 660 }, /last ten minutes/],
    [{ iat: undefined }, /last ten minutes/],
    [{ exp: now() - 60 }, /expired/],
    [{ iss: 'https://other.example' }, /no provider that it knows/],
    [{ aud: 'other' }, /another audience/],
    [{ aud: ['wallet', 'other'] }, /other audiences/],
    [{ azp: 'other' }, /given to an application/],
    [{ events: {} }, /logout/],
    [{ cnf: {} }, /cannot check/],
    [{ sub: '' }, /no valid subject/],
  ])('refuses a token with %j', async (changes, reason) => {
    expect(await attempt(idToken(changes))).toEqual(refusal(reason));
  });

  test('refuses another signer, another kind of token, nonsense, and any other key or none', async () => {
    const [key] = provider.keys;
    const accessToken = { ...key, header: { ...key.header, typ: 'at+jwt' } };
    expect(await attempt(idToken({}, newKey('first')))).toEqual(refusal(/not signed by a key/));
    expect(await attempt(idToken({}, accessToken))).toEqual(refusal(/not of the type/));
    expect(await attempt('a.b.c')).toEqual(refusal(/no provider/));
    expect(await attempt(idToken(), { key: keyPair().key })).toEqual(refusal(/another key/));
    expect(await attempt(idToken(), { key: null })).toEqual(refusal(/no proof of a key/));
  });

  test.each([{ issuer: 'https://other.example' }, { clientId: 'other' }, { account: ['email'] }])(
    'refuses a provider that the committee file has with %j',
    async (signed) => {
      expect(await attempt(idToken(), { signed })).toEqual(refusal(/committee file differ/));
    },
  );

  test('names an account by its rule, with the provider, and by no unverified address', async () => {
    const by = (account, claims) => attempt(idToken(claims), { own: { account } });
    expect((await by(['tid', 'oid'], { tid: 't', oid: 'o' })).account).toBe(
      JSON.stringify([provider.issuer, 't', 'o']),
    );
    const email = 'test@mail.example';
    expect((await by(['email'], { email, email_verified: true })).account).toContain(email);
    for (const claims of [
      {},
      { email },
      { email, email_verified: false },
      { email, email_verified: null },
    ])
      expect(await by(['email'], claims)).toEqual(refusal(/names the account/));
  });

  test("in its bearer form refuses the wallet's client as its audience", async () => {
    const { issuer, jwks } = provider;
    const bearer = oidcPolicy({ issuer, jwks, audience: 'wallet' });
    const given = { token: await idToken(), issuer: 1 };
    expect(await bearer.signIn(given)).toHaveProperty('account');
    expect(await bearer.signIn({ ...given, providers: [entry] })).toEqual(refusal(/client id/));
  });

  test("takes the ID token's word before UserInfo's", async () => {
    provider.userInfo = (response) =>
      response.end('{"sub":"holder","name":"Other","iss":"x","age":3}');
    const { claims } = await attempt(`${await idToken({ iss_verified: false })} access proof`);
    expect(claims).toMatchObject({ name: 'Test', iss: provider.issuer, age: 3 });
  });

  test.each([
    ['a redirect', (response) => response.writeHead(307, { location: '/jwks' }).end()],
    [
      'over 64 KiB',
      (response) => response.end(JSON.stringify({ sub: 'holder', a: 'a'.repeat(1 << 16) })),
    ],
    ['an outage', (response) => response.writeHead(503).end('{"sub":"holder"}')],
  ])('takes %s from UserInfo for a failure, not a refusal', async (_, userInfo) => {
    provider.userInfo = userInfo;
    await expect(attempt(`${await idToken()} access proof`)).rejects.toThrow('cannot be read');
  });

  test.each([
    [() => ({ issuer: 'https://other.example' }), /Check its issuer/],
    [() => ({ issuer: `${provider.issuer}/` }), /spells its identifier/],
    [() => ({ jwks_uri: 'http://keys.example/' }), /jwks_uri that is https/],
    [() => ({ userinfo_endpoint: 'http://me.example/' }), /userinfo_endpoint that is https/],
  ])('uses no discovery that is unsafe (%#)', async (changes, fault) => {
    provider.respond = discoverable(changes());
    onTestFinished(() => void (provider.respond = discoverable()));
    await expect(attempt(idToken())).rejects.toThrow(fault);
  });
});

describe('the proof in a frame', () => {
  let issuers, committee, wallet, digest;
  beforeAll(async () => {
    const policy = oidcPolicy({ providers: [entry] });
    issuers = await startRelayedCommittee({
      size: 2,
      credentials: [card],
      policy,
      onError: () => {},
    });
    issuers.issuer(1).toWallet = (frame) => {
      if (frame.type === 'greeting') digest = Buffer.from(frame.committee).toString('hex');
      return frame;
    };
    committee = await Committee.connect(issuers.file);
    wallet = await Wallet.open({ passphrase: 'correct horse battery', store: memoryStore() });
  });
  afterAll(() => (committee?.close(), issuers?.close()));

  const request = (options = {}) =>
    wallet.request({
      committee,
      type: card,
      attributes: { name: 'Test' },
      token: { ...holder, token: idToken },
      timeout: 3000,
      ...options,
    });

  test('is on every frame with a token, and a token without it gets nothing', async () => {
    await request({ timeout: 20_000 });
    await request({ timeout: 20_000, hideSignature: true });
    const proven = issuers.issuer(1).requests.filter(({ proof }) => proof);
    expect(new Set(proven.map(({ type }) => type))).toEqual(
      new Set(['request', 'enrolment', 'offer', 'masked']),
    );
    await expect(request({ token: await idToken() })).rejects.toThrow('no proof of a key');
    const thief = { ...keyPair(), token: idToken };
    await expect(request({ token: thief })).rejects.toThrow('bound to another key');
  });

  test.each([
    ['issuer', (frame) => signedPartOf(frame, digest, 2)],
    ['epoch', (frame) => signedPartOf(frame, '00'.repeat(32), 1)],
    ['type', (frame) => signedPartOf({ ...frame, type: 'masked' }, digest, 1)],
    ['body', (frame) => signedPartOf({ ...frame, request: frame.request.subarray(1) }, digest, 1)],
    ['nothing', (frame) => signedPartOf(frame, digest, 1)],
  ])('holds for no other: %s changed', async (changed, signed) => {
    const relay = issuers.issuer(1);
    const { key } = holder;
    relay.answers.length = 0;
    relay.toIssuer = (frame) =>
      frame.proof ? { ...frame, proof: { key, signature: holder.signNow(signed(frame)) } } : frame;
    onTestFinished(() => void (relay.toIssuer = (frame) => frame));
    if (changed === 'nothing')
      return expect(await request({ timeout: 20_000 })).toHaveProperty('id');
    await expect(request({ timeout: 1000 })).rejects.toThrow('No quorum');
    expect(relay.answers).toContainEqual(
      expect.objectContaining({ reason: 'the proof is not for this issuer and epoch.' }),
    );
  });

  test('is refused with a key that is off the curve', async () => {
    const token = { ...holder, key: new Uint8Array(65).fill(4), token: idToken };
    await expect(request({ token, timeout: 1000 })).rejects.toThrow('the proof is not for');
  });
});
