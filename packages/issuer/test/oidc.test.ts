import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';

import { oidcPolicy } from '../src/policy/oidc.js';
import { asSecret, newKey, startProvider } from './support/provider.js';

let provider;
beforeEach(async () => void (provider = await startProvider()));
afterEach(async () => {
  vi.restoreAllMocks();
  await provider.close();
});

const newPolicy = (options = {}) =>
  oidcPolicy({ issuer: provider.issuer, audience: 'app', jwks: provider.jwks, ...options });
const signIn = (policy, claims = {}, key = undefined) =>
  policy.signIn({ token: provider.token({ aud: 'app', ...claims }, key), issuer: 1 });
const refusal = (reason) => ({ allow: false, reason: expect.stringMatching(reason) });
const now = () => Math.floor(Date.now() / 1000);
const wait = (seconds) => {
  const later = Date.now() + 1000 * seconds;
  vi.spyOn(Date, 'now').mockReturnValue(later);
};

describe('sign-in', () => {
  test.each(['ES256', 'RS256', 'PS256', 'EdDSA'])(
    'accepts %s, with the keys given or fetched',
    async (alg) => {
      provider.keys = [newKey('only', alg)];
      for (const jwks of [
        provider.jwks,
        new URL(provider.jwks),
        { keys: [provider.keys[0].jwk] },
      ]) {
        expect(await signIn(newPolicy({ jwks }), { name: 'A' })).toMatchObject({
          account: `["${provider.issuer}","holder"]`,
          claims: { name: 'A' },
        });
      }
    },
  );

  test('keeps accounts apart wherever provider and subject meet', async () => {
    const account = async (iss, sub) =>
      (await signIn(newPolicy({ issuer: iss }), { iss, sub })).account;
    for (const joint of ['', ' ', '|', '#', '","']) {
      expect(await account(`a${joint}b`, 'c')).not.toBe(await account('a', `b${joint}c`));
    }
  });

  test.each([
    [{ exp: undefined }, /no valid expiry/],
    [{ exp: '9999999999' }, /no valid expiry/],
    [{ iss: undefined }, /another provider/],
    [{ aud: undefined }, /another audience/],
    [{ aud: [] }, /another audience/],
    [{ aud: ['app', 'other'] }, /other audiences/],
    [{ iat: 'today' }, /invalid claim/],
    ...[undefined, '', 7, 'x'.repeat(256)].map((sub) => [{ sub }, /no valid subject/]),
  ])('refuses the claims %o', async (claims, reason) => {
    expect(await signIn(newPolicy(), claims)).toEqual(refusal(reason));
  });

  test('allows listed audiences beside its own, never in its place', async () => {
    const policy = newPolicy({ otherAudiences: ['userinfo'] });
    expect(await signIn(policy, { aud: ['userinfo', 'app'] })).toHaveProperty('account');
    expect(await signIn(policy, { aud: ['userinfo'] })).toEqual(refusal(/another audience/));
  });

  test('allows clocks to differ by seconds only', async () => {
    const policy = newPolicy();
    expect(await signIn(policy, { exp: now() - 10, nbf: now() + 10 })).toHaveProperty('account');
    expect(await signIn(policy, { exp: now() - 31 })).toEqual(refusal(/expired/));
    expect(await signIn(policy, { nbf: now() + 60 })).toEqual(refusal(/not valid yet/));
  });

  test('tries every key for a token that names none', async () => {
    provider.keys = [newKey(), newKey()];
    const policy = newPolicy();
    expect(await signIn(policy, {}, provider.keys[1])).toHaveProperty('account');
    expect(await signIn(policy, { exp: 1 }, provider.keys[1])).toEqual(refusal(/expired/));
    expect(await signIn(policy, {}, newKey())).toEqual(refusal(/not signed by a key/));
  });

  test('refuses any odd header or text, without throwing or quoting it', async () => {
    const policy = newPolicy();
    const value = fc.oneof(
      fc.jsonValue({ maxDepth: 1 }),
      fc.constantFrom('QUOTED', ['QUOTED'], ['b64'], false),
    );
    const alg = fc.oneof(value, fc.constantFrom('ES256', 'ES256', 'RS256', 'Ed25519', 'ES512'));
    const header = fc.record(
      { alg, kid: value, crit: value, b64: value, QUOTED: value },
      { requiredKeys: ['alg'] },
    );
    const unsigned = header.map((header) =>
      provider.token({ aud: 'app' }, { header, sign: () => Buffer.alloc(64) }),
    );
    const text = fc.array(fc.string(), { maxLength: 5 }).map((parts) => parts.join('.'));
    const property = fc.asyncProperty(fc.oneof(unsigned, text), async (token) => {
      expect(await policy.signIn({ token, issuer: 1 })).toEqual(refusal(/^The token (?!.*QUOTED)/));
    });
    await fc.assert(property, { seed: 4, numRuns: 600 });
  });

  test('refuses HS256 before it fetches any key', async () => {
    expect(await signIn(newPolicy(), {}, asSecret(provider.keys[0]))).toEqual(
      refusal(/RSA, ECDSA or Ed25519/),
    );
    expect(provider.fetches).toBe(0);
  });
});

describe("the provider's keys", () => {
  test('are fetched once for many tokens, unknown keys among them', async () => {
    const policy = newPolicy();
    wait(0);
    await Promise.all([signIn(policy), signIn(policy)]);
    for (const kid of 'abc')
      expect(await signIn(policy, {}, newKey(kid))).toEqual(refusal(/not signed by a key/));
    expect(provider.fetches).toBe(1);
  });

  test('stop counting ten minutes after they are withdrawn', async () => {
    const [policy, [old]] = [newPolicy(), provider.keys];
    await signIn(policy);
    provider.keys = [newKey('second')];
    expect(await signIn(policy, {}, old)).toHaveProperty('account');
    wait(600);
    expect(await signIn(policy, { exp: now() + 60 }, old)).toEqual(refusal(/not signed by a key/));
  });

  test.each([
    ['a dropped connection', (response) => response.destroy()],
    ['an error', (response) => response.writeHead(503).end()],
    ['a redirect', (response) => response.writeHead(302, { location: '/moved' }).end()],
    ['a web page', (response) => response.end('<html>')],
    ['other JSON', (response) => response.end('{}')],
  ])('being %s is an outage, which passes', async (_, respond) => {
    const [policy, healthy] = [newPolicy(), provider.respond];
    provider.respond = respond;
    await expect(signIn(policy)).rejects.toMatchObject({ code: 'unreachable' });
    expect(provider.fetches).toBe(1);
    provider.respond = healthy;
    expect(await signIn(policy)).toHaveProperty('account');
  });
});

describe('attributes', () => {
  const request = (attributes, claims, type = 'card') => ({
    kind: 'credential',
    type,
    claims,
    attributes: Object.fromEntries(
      Object.entries(attributes).filter(([, value]) => value !== undefined),
    ),
    hidden: [],
    selfAsserted: Object.keys(attributes),
    absent: Object.keys(attributes).filter((name) => attributes[name] === undefined),
  });

  test.each([
    ['Zo\u00eb', 'Zoe\u0308', true],
    ['a', 'A', false],
    ['a', ['a'], false],
    [0, 0, true],
    [0, '0', false],
    ['0', 0, false],
    [0, false, false],
    [false, false, true],
    [true, 'true', false],
    [false, undefined, false],
    ['', undefined, false],
    [undefined, undefined, true],
    [undefined, null, true],
    [undefined, '', false],
    [undefined, 0, false],
    [Uint8Array.of(251, 255), '-_8', true],
    [Uint8Array.of(1), Uint8Array.of(1), true],
    [Uint8Array.of(1), Uint8Array.of(2), false],
    [Uint8Array.of(1), [1], false],
  ])('%o against the claim %o: %s', (value, claim, equal) => {
    for (const source of ['b', ({ b }) => b]) {
      const decision = newPolicy({ claims: { a: source } }).decide(
        request({ a: value }, { b: claim }),
      );
      const reason = expect.stringMatching(/^"a" does not match|^The provider sends "a" as/);
      expect(decision).toEqual(equal || { allow: false, reason });
    }
  });

  test.each([
    ['1990-05-17', '1990-05-17', true],
    ['1990-01-01', '1990', false],
    ['0000-05-17', '0000-05-17', false],
    [undefined, '1990', true],
    [undefined, '0000-05-17', true],
    [undefined, '1990-05-17', false],
  ])('%o against the birthdate %o: %s', (born, birthdate, equal) => {
    const decision = newPolicy({ claims: { born: 'birthdate' } }).decide(
      request({ born }, { birthdate }),
    );
    expect(decision).toEqual(equal || refusal(/"born"/));
  });

  test('with no claim are refused, present or absent, unless self-asserted', () => {
    for (const attributes of [{ nick: 'x' }, { nick: undefined }, { constructor: 'x' }]) {
      expect(newPolicy().decide(request(attributes, attributes))).toEqual(
        refusal(/no claim to check/),
      );
      expect(
        newPolicy({ selfAsserted: ['nick', 'constructor'] }).decide(request(attributes, {})),
      ).toBe(true);
    }
    const both = newPolicy({ claims: { nick: 'nick' }, selfAsserted: ['nick'] });
    expect(both.decide(request({ nick: 'x' }, { nick: 'y' }))).toEqual(refusal(/does not match/));
  });

  test('that are hidden can only be self-asserted', () => {
    const decide = (options) => newPolicy(options).decide({ ...request({}, {}), hidden: ['born'] });
    expect(decide({})).toEqual(refusal(/"born" is hidden/));
    expect(decide({ claims: { born: 'birthdate' }, selfAsserted: ['born'] })).toEqual(
      refusal(/hidden/),
    );
    expect(decide({ selfAsserted: ['born'] })).toBe(true);
  });

  test('can be mapped by type', () => {
    const policy = newPolicy({
      claims: (type) => ({ card: { name: 'name' }, badge: {} })[type],
      selfAsserted: (type) => (type === 'badge' ? ['name'] : []),
    });
    const decisions = ['card', 'badge', 'pass'].map((type) =>
      policy.decide(request({ name: 'x' }, { name: 'y' }, type)),
    );
    expect(decisions).toEqual([refusal(/does not match/), true, refusal(/does not issue "pass"/)]);
  });

  test('must match before decide is asked, which alone can allow raw messages', () => {
    const decide = vi.fn(({ kind }) => kind === 'messages');
    const policy = newPolicy({ claims: { a: 'a' }, decide });
    expect(policy.decide(request({ a: 1 }, { a: 2 }))).toEqual(refusal(/"a"/));
    expect(decide).not.toHaveBeenCalled();
    expect(policy.decide(request({ a: 1 }, { a: 1 }))).toBe(false);
    expect(policy.decide({ kind: 'messages' })).toBe(true);
    expect(newPolicy().decide({ kind: 'messages' })).toEqual(refusal(/only credentials/));
  });
});

describe('options', () => {
  test.each([
    { issuer: undefined },
    { issuer: '' },
    { audience: undefined },
    { audience: ['a'] },
    { otherAudiences: 'a' },
    { jwks: undefined },
    { jwks: { keys: [] } },
    { jwks: { keys: [{ kty: 'oct', k: 'AA' }] } },
    { jwks: { keys: [{ kty: 'EC', d: 'AA' }] } },
    { jwks: 'keys.json' },
    { jwks: 'http://provider.invalid/jwks' },
    { jwks: 'http://127.0.0.1.invalid/jwks' },
    { jwks: 'https://user:password@provider.invalid/jwks' },
    { claims: { a: 1 } },
    { claims: ['a'] },
    { selfAsserted: 'nick' },
    { decide: true },
    { audiance: 'a' },
  ])('%j is refused by name', (options) => {
    const message = expect.stringContaining(Object.keys(options)[0]);
    expect(() => newPolicy(options)).toThrow(
      expect.objectContaining({ code: 'invalid-argument', message }),
    );
  });

  test('an audience function that gives nothing does not turn the check off', async () => {
    await expect(signIn(newPolicy({ audience: () => undefined }))).rejects.toThrow(
      /^audience must be/,
    );
  });
});
