// What a wallet makes of an OpenID4VP request, before it looks at any card.

import { QuorateError } from '@quorate/sdk';
import { readOpenid4vp } from '@quorate/sdk/site/openid4vp/wallet';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';

import { readRequest } from '../src/site/openid4vp/read-request.js';
import { origin, refusal } from './support/credentials.js';
import { addressOf, copyRequest } from './support/openid4vp.js';

const RESPONSE = `${origin}/.well-known/quorate/response`;
const good = copyRequest(RESPONSE, 'pass');
const [query] = good.dcql_query.credentials;
const asking = (changes) => copyRequest(RESPONSE, 'pass', changes);
const formats = (vp_formats_supported) => ({ client_metadata: { vp_formats_supported } });
const ours = (uri = RESPONSE, nonce = good.nonce) => ({
  ...copyRequest(uri, 'pass', {
    format: 'quorate',
    meta: { request: { nonce } },
    claims: undefined,
  }),
  client_metadata: undefined,
});

beforeEach(() => void vi.stubGlobal('fetch', vi.fn()));
afterEach(() => {
  const { calls } = vi.mocked(fetch).mock;
  vi.unstubAllGlobals();
  expect(calls).toEqual([]);
});

test('reads a request from a fragment or a query, and passes over what it does not know', async () => {
  const paths = [['credentialSubject', 'country'], ['issuer'], ['credentialSubject', 'country']];
  const claims = paths.map((path) => ({ path }));
  const { search } = new URL(
    addressOf({ ...asking({ claims, multiple: true }), response_uri: undefined, colour: 'red' }),
  );
  for (const start of ['openid4vp://', ' https://wallet.example/?from=qr#/openid4vp'])
    expect(await readOpenid4vp(`${start}${search}\n`)).toMatchObject({
      origin,
      format: 'ldp_vc',
      disclose: ['country'],
    });
  expect(await readOpenid4vp(addressOf(ours()))).toMatchObject({ origin, format: 'quorate' });
});

test('a card fits only with a valid copy that has all the types of one choice, and the claims', async () => {
  const type_values = [
    ['urn:quorate:visa', 'urn:quorate:ticket'],
    ['https://www.w3.org/2018/credentials#VerifiableCredential', 'urn:quorate:pass'],
  ];
  const { fits } = await readOpenid4vp(addressOf(asking({ meta: { type_values } })));
  const w3c = { expires: new Date(Date.now() + 60_000) };
  const card = { type: 'pass', attributes: { country: 'PT' }, w3c };
  expect(fits(card)).toBe(true);
  const faults = [
    { type: 'visa' },
    { attributes: {} },
    { w3c: undefined },
    { w3c: { expires: new Date(0) } },
  ];
  expect(faults.filter((fault) => fits({ ...card, ...fault }))).toEqual([]);
});

test.each([
  ['request_uri', { request_uri: `${origin}/request`, response_type: undefined }],
  ['a signed request', { request: 'e30.e30.AA', dcql_query: undefined }],
  ['client_id prefix "x509_san_dns"', { client_id: 'x509_san_dns:shop.example' }],
  [
    'client_id prefix "decentralized_identifier"',
    { client_id: 'decentralized_identifier:did:a:b' },
  ],
  ['pre-registered client_id', { client_id: 'shop' }],
  ['client_id_scheme', { client_id_scheme: 'redirect_uri' }],
  ['response_mode "direct_post.jwt"', { response_mode: 'direct_post.jwt' }],
  ['response_mode "dc_api"', { response_mode: 'dc_api' }],
  ['response_mode "fragment"', { response_mode: undefined }],
  ['response_type "vp_token+id_token"', { response_type: 'vp_token id_token' }],
  ['presentation_definition', { presentation_definition: {}, dcql_query: undefined }],
  ['transaction_data', { transaction_data: ['e30'] }],
  ['presentation_definition_uri', { presentation_definition_uri: 'https://shop.example/a' }],
  ['client_metadata_uri', { client_metadata_uri: 'https://shop.example/a' }],
  ['scope', { scope: 'pass', dcql_query: undefined }],
  ['several credential queries', { dcql_query: { credentials: [query, { ...query, id: 'b' }] } }],
  ['credential_sets', { dcql_query: { credentials: [query], credential_sets: [] } }],
  ['format "mso_mdoc"', asking({ format: 'mso_mdoc' })],
  ['format "dc+sd-jwt"', asking({ format: 'dc+sd-jwt' })],
  ['the format, which', asking({ format: 'Call this number now' })],
  ['claim_sets', asking({ claim_sets: [['a']] })],
  ['trusted_authorities', asking({ trusted_authorities: [{ type: 'aki', values: ['a'] }] })],
  ['holder_binding', asking({ require_cryptographic_holder_binding: undefined })],
  ['values', asking({ claims: [{ path: ['credentialSubject', 'country'], values: ['PT'] }] })],
  ['claim path', asking({ claims: [{ path: ['credentialSubject'] }] })],
  ['claim path', asking({ claims: [{ path: ['credentialSubject', null] }] })],
  ['claims with the format quorate', asking({ format: 'quorate' })],
  ['vp_formats_supported without ldp_vc', formats({ mso_mdoc: {} })],
  ['without bbs-2023', formats({ ldp_vc: { cryptosuite_values: ['ecdsa-sd-2023'] } })],
])('names the unsupported part: %s', async (part, changes) => {
  const reading = readOpenid4vp(addressOf({ ...good, ...changes }));
  expect((await refusal(reading, 'unsupported-version')).message).toContain(part);
});

test.each([
  ['to another', { response_uri: 'https://thief.example/.well-known/quorate/response' }],
  ['to another', { response_uri: `${origin}/echo` }],
  ['https', copyRequest('http://shop.example/post', 'pass')],
  ['fragment', copyRequest('https://shop.example/post#a', 'pass')],
  ['user name', copyRequest('https://shop.example@thief.example/post', 'pass')],
  ['quorate to /.well-known', ours(`${origin}/echo`)],
  ['quorate to /.well-known', ours(`${RESPONSE}?echo`)],
  ['quorate to /.well-known', ours(`${RESPONSE}/../../../echo`)],
  ['another nonce', ours(RESPONSE, 'another')],
  ['no nonce', { nonce: undefined }],
  ['redirect_uri', { redirect_uri: `${origin}/back` }],
  ['dcql_query', { dcql_query: `${'['.repeat(99)}${']'.repeat(99)}` }],
  ['type_values', asking({ meta: { type_values: [[]] } })],
])('refuses a request that breaks a rule: %s', async (fault, changes) => {
  const reading = readOpenid4vp(addressOf({ ...good, ...changes }));
  expect((await refusal(reading, 'malformed')).message).toContain(fault);
});

test('refuses a repeated parameter, a long address and what is no address', async () => {
  await refusal(readOpenid4vp(`${addressOf(good)}&response_uri=${origin}/echo`), 'malformed');
  await refusal(readOpenid4vp(addressOf({ ...good, state: 'a'.repeat(65_536) })), 'limit-exceeded');
  await refusal(readOpenid4vp('hello'), 'malformed');
  await refusal(readOpenid4vp(undefined), 'invalid-argument');
});

test('any request is refused with a code, or is answered only to the origin that it shows', () => {
  const pathsIn = (value, path = []) =>
    Object.entries(typeof value === 'object' ? value : {}).flatMap(([key, inner]) => [
      [...path, key],
      ...pathsIn(inner, [...path, key]),
    ]);
  const replace = (value, [key, ...rest], next) =>
    Object.assign(structuredClone(value), {
      [key]: rest.length > 0 ? replace(value[key], rest, next) : next,
    });
  const uri = fc.oneof(
    fc.webUrl({ withQueryParameters: true, authoritySettings: { withUserInfo: true } }),
    fc.string().map((text) => origin + text),
    fc.string({ maxLength: 2 }).map((text) => RESPONSE + text),
  );
  const request = fc
    .tuple(uri, fc.boolean())
    .map(([each, isOurs]) => (isOurs ? ours(each) : copyRequest(each, 'pass')));
  const changed = fc
    .tuple(fc.constantFrom(good, ours()), fc.nat(), fc.option(fc.jsonValue(), { nil: undefined }))
    .map(([base, k, next]) => replace(base, pathsIn(base).at(k % pathsIn(base).length), next));
  const cut = fc.tuple(fc.nat(600), fc.string()).map(([at, text]) => {
    const whole = addressOf(good);
    return whole.slice(0, at) + text + whole.slice(at + 1);
  });
  const outcomes = new Set();
  const holds = (address) => {
    let read;
    try {
      read = readRequest(address);
    } catch (error) {
      expect(error).toBeInstanceOf(QuorateError);
      return void outcomes.add(error.code);
    }
    outcomes.add(read.query.format);
    expect(read.uri.startsWith(`${read.origin}/`) && read.origin.startsWith('https://')).toBe(true);
    expect(new URL(read.clientId.replace('redirect_uri:', '')).href).toBe(read.uri);
    if (read.query.format !== 'quorate') return;
    expect(read.uri).toBe(`${read.origin}/.well-known/quorate/response`);
    expect(JSON.parse(read.query.json).nonce).toBe(read.nonce);
  };
  const addresses = fc.oneof(request.map(addressOf), changed.map(addressOf), cut);
  fc.assert(fc.property(addresses, holds), { seed: 1, numRuns: 3000 });
  expect([...outcomes].sort()).toEqual(['ldp_vc', 'malformed', 'quorate', 'unsupported-version']);
});
