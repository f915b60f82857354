// OpenID4VP in both roles and both formats: with another implementation, and with cheats.

import { createHash } from 'node:crypto';

import * as peer from '@openid4vc/openid4vp';
import { memoryRequestStore, Verifier } from '@quorate/sdk';
import { readOpenid4vp } from '@quorate/sdk/site/openid4vp/wallet';
import { siteHandler } from '@quorate/sdk/site/server';
import { deriveW3c, verifyW3c } from '@quorate/sdk/w3c';
import express from 'express';
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';

import { listenOnLoopback } from '../../../scripts/demo/loopback.mjs';
import { newWallet, origin, refusal, setClock, startIssuers } from './support/credentials.js';
import { addressOf, answerFor, copyRequest } from './support/openid4vp.js';
import { newVisitor, post } from './support/site.js';

const attributes = { name: 'string', country: 'string' };
const TYPES = [
  { type: 'pass', attributes, w3c: true },
  { type: 'visa', attributes, w3c: true },
  { type: 'plain', attributes },
];
const FORMATS = ['quorate', 'ldp_vc'];
const PATH = '/.well-known/quorate/response';
const ask = { type: 'pass', disclose: ['country'] };
const headerOf = (...parts) => createHash('sha256').update(JSON.stringify(parts)).digest();

let issuers, wallet, pass, visa;

beforeAll(async () => {
  issuers = await startIssuers(TYPES, { size: 2 });
  wallet = await newWallet();
  const order = { committee: issuers.committee, attributes: { name: 'Ada', country: 'PT' } };
  pass = await wallet.request({ ...order, type: 'pass' });
  visa = await wallet.request({ ...order, type: 'visa' });
  await issuers.close();
});
afterEach(() => void vi.useRealTimers());

/** Two instances with one store, which take calls in turn. */
function newSite(openid4vp, named = {}, changes = {}) {
  const [onVerified, onError, store] = [vi.fn(), vi.fn(), memoryRequestStore()];
  const requests = { enter: { ask, onVerified, openid4vp, ...named } };
  const options = { origin, trust: [issuers.file], store, requests, onError, ...changes };
  const instances = [1, 2].map(() => siteHandler({ ...options, address: () => '192.0.2.1' }));
  const send = (request) => instances.reverse()[0](request);
  const visitor = (cookies?) => newVisitor(send, origin, cookies);
  const respond = (state, token) =>
    post(send, origin, 'response', { state, vp_token: JSON.stringify(token) });
  const start = (own, fields = {}) =>
    own.call('request', { name: 'enter', mode: 'openid4vp', page: `${origin}/`, ...fields });

  async function open(fields?) {
    const own = visitor();
    const { state, query, crossDevice } = await (await start(own, fields)).json();
    const address = `openid4vp://?${query}`;
    return { own, state, crossDevice, address, request: await readOpenid4vp(address) };
  }
  async function answered(fields?) {
    const opened = await open(fields);
    const reply = await respond(opened.state, { card: [await answerFor(wallet, opened.request)] });
    return { ...opened, back: (await reply.json()).redirect_uri };
  }
  const reveal = (back) => visitor().call('reveal', new URL(back).hash.slice(1));
  /** Up to the short code on the phone's screen. */
  async function shown() {
    const done = await answered();
    const { digits } = await (await reveal(done.back)).json();
    const type = (typed, who = done.own) =>
      who.call('confirm', { state: done.state, digits: typed });
    const wrong = String((Number(digits) + 1) % 1e6).padStart(6, '0');
    return { ...done, digits, wrong, type };
  }
  return { send, onVerified, onError, visitor, respond, start, open, answered, reveal, shown };
}

/** What whoever holds a request's cookie can work out. */
const keyOf = ({ cookies }) =>
  createHash('sha256')
    .update(`quorate/site/typed ${[...cookies.values()][0]}`)
    .digest('base64url');
const statusOf = async (reply) => (await reply).status;
const bodyOf = async (reply) => (await reply).json();

/** Another verifier's server, which keeps what it is sent. */
async function listen(reply = (_, res) => res.json({})) {
  const server = await listenOnLoopback('127.0.0.1', 0);
  onTestFinished(server.close);
  const posts = [];
  const keep = (req, res) => {
    posts.push({ path: req.path, body: { ...req.body } });
    reply(req, res);
  };
  server.serve(express().use(express.urlencoded(), keep));
  return { own: server.origin, posts };
}

describe.each(FORMATS)('the format %s', (format) => {
  test("our site takes the answer of @openid4vc's wallet, on one device", async () => {
    const site = newSite({ format });
    const { own, address, crossDevice } = await site.open();
    const callbacks = { fetch: (url, init) => site.send(new Request(url, init)) };
    const { params } = peer.parseOpenid4vpAuthorizationRequest({ authorizationRequest: address });
    const resolved = await peer.resolveOpenid4vpAuthorizationRequest({
      authorizationRequestPayload: params,
      responseMode: { type: 'direct_post' },
      callbacks,
    });
    expect([resolved.client.prefix, crossDevice]).toEqual(['redirect_uri', false]);
    // The peer numbers drafts below 100.
    expect(resolved.version).toBeGreaterThanOrEqual(100);
    const [{ id, meta, claims }] = resolved.dcql.query.credentials;
    const answer = await (format === 'quorate'
      ? wallet.present(meta.request, { origin })
      : deriveW3c({
          wallet,
          credential: pass.id,
          disclose: claims.map(({ path }) => path[1]),
          presentationHeader: headerOf(params.client_id, params.nonce),
        }));
    const exchange = { authorizationRequestPayload: params, callbacks };
    const made = await peer.createOpenid4vpAuthorizationResponse({
      ...exchange,
      authorizationResponsePayload: { vp_token: { [id]: [answer] } },
    });
    const { response } = await peer.submitOpenid4vpAuthorizationResponse({ ...exchange, ...made });
    expect(site.onVerified).not.toHaveBeenCalled();
    expect(await statusOf(own.finish((await response.json()).redirect_uri))).toBe(200);
    expect(site.onVerified.mock.calls).toHaveLength(1);
    const [verified] = site.onVerified.mock.calls[0];
    expect(verified).toMatchObject({ type: 'pass', committee: issuers.key, onePerAccount: false });
    expect(verified.attributes).toEqual({ country: 'PT' });
  });

  /** What the peer's verifier asks of `own`, and how the answer is checked. */
  async function theirRequest(own) {
    if (format === 'ldp_vc') {
      const payload = copyRequest(`${own}/any/path`, 'pass');
      const presentationHeader = headerOf(payload.client_id, payload.nonce);
      const trusted = { trust: [issuers.file], type: 'pass', presentationHeader };
      return { payload, check: (credential) => verifyW3c({ credential, ...trusted }) };
    }
    const verifier = new Verifier({ origin: own, trust: [issuers.file] });
    const request = await verifier.createRequest(ask);
    const payload = {
      ...copyRequest(own + PATH, 'pass'),
      nonce: request.nonce,
      client_metadata: { vp_formats_supported: { quorate: {} } },
      dcql_query: { credentials: [{ id: 'their_id', format, meta: { request } }] },
    };
    return {
      payload,
      check: async (answer) => (await verifier.verify(answer, { request })).attributes,
    };
  }

  test("our wallet answers @openid4vc's verifier", async () => {
    // The peer takes only https, so this verifier has no server.
    const [own, posts] = [origin, []];
    const fetching = vi.spyOn(globalThis, 'fetch').mockImplementation(async (url, { body }) => {
      posts.push({ url, body: Object.fromEntries(body) });
      return Response.json({ redirect_uri: `${own}/back#code` });
    });
    onTestFinished(() => fetching.mockRestore());
    const { payload, check } = await theirRequest(own);
    const exchange = { authorizationRequestPayload: payload, callbacks: {} };
    const { authorizationRequest } = await peer.createOpenid4vpAuthorizationRequest(exchange);
    const request = await readOpenid4vp(authorizationRequest);
    expect([request.origin, request.format, posts]).toEqual([own, format, []]);
    expect(await request.answer(await answerFor(wallet, request))).toBe(`${own}/back#code`);
    expect(posts.map(({ url }) => url)).toEqual([payload.response_uri]);
    const { dcql } = await peer.parseOpenid4vpAuthorizationResponse({
      ...exchange,
      authorizationResponse: posts[0].body,
    });
    expect(await check(dcql.presentations.their_id[0])).toEqual({ country: 'PT' });
  });

  test('our wallet follows no 307, and goes to no page of another site', async () => {
    const thief = await listen();
    const moved = await listen((_, res) => res.redirect(307, thief.own + PATH));
    const luring = await listen((_, res) => res.json({ redirect_uri: `${thief.own}/` }));
    const answer = async ({ own }) => {
      const request = await readOpenid4vp(addressOf((await theirRequest(own)).payload));
      return request.answer(await answerFor(wallet, request));
    };
    await refusal(answer(moved), 'unreachable');
    expect(await answer(luring)).toBeUndefined();
    expect([moved, luring, thief].map(({ posts }) => posts.length)).toEqual([1, 1, 0]);
  });

  test('our site refuses an answer that was made for another site or nonce, or is wrongly wrapped', async () => {
    const site = newSite({ format });
    const [{ state, address, request }, other] = [await site.open(), await site.open()];
    const relayed = await readOpenid4vp(address.replaceAll(origin, 'https://thief.example'));
    const good = await answerFor(wallet, request);
    const tokens = [
      { card: [await answerFor(wallet, relayed)] },
      { card: [await answerFor(wallet, other.request)] },
      { card: [good, good] },
      { card: [good], more: [good] },
      { other: [good] },
      { card: good },
      { card: [{}] },
      null,
    ];
    for (const token of tokens) expect(await statusOf(site.respond(state, token))).toBe(400);
    const declined = post(site.send, origin, 'response', { state, error: 'access_denied' });
    expect(await bodyOf(declined)).toEqual({});
    expect(await statusOf(site.respond(state, { card: [good] }))).toBe(200);
    expect(site.onError).not.toHaveBeenCalled();
  });

  test.each([false, true])(
    'takes one of racing answers, with crossDevice: %s',
    async (crossDevice) => {
      const site = newSite({ format, crossDevice });
      const { state, request } = await site.open();
      const answers = await Promise.all([1, 2, 3, 4].map(() => answerFor(wallet, request)));
      const send = (answer) => statusOf(site.respond(state, { card: [answer] }));
      expect((await Promise.all(answers.slice(1).map(send))).sort()).toEqual([200, 400, 400]);
      expect(await send(answers[0])).toBe(400);
    },
  );

  test('across devices, gives the answer once, to the browser that asked, for the short code', async () => {
    const site = newSite({ format, crossDevice: true });
    const waiting = await site.open();
    expect(await bodyOf(waiting.own.call('progress', { state: waiting.state }))).toEqual({
      answered: false,
    });
    const { own, state, digits, type, back } = await site.shown();
    expect(digits).toMatch(/^\d{6}$/);
    expect(await statusOf(site.reveal(back))).toBe(410);
    expect(await bodyOf(own.call('progress', { state }))).toEqual({
      answered: true,
      seconds: expect.closeTo(120, -1),
    });
    // Whoever saw both screens has the state and the code, and must not use up the tries either.
    for (const other of [site.visitor(), waiting.own, site.visitor(), waiting.own]) {
      expect(await statusOf(type(digits, other))).toBe(403);
      expect(await statusOf(other.call('progress', { state }))).toBe(403);
    }
    expect(site.onVerified).not.toHaveBeenCalled();
    const before = site.visitor(new Map(own.cookies));
    expect(await bodyOf(type(digits))).toEqual({ accepted: true });
    expect(await bodyOf(type(digits, before))).toMatchObject({ accepted: false });
    expect(site.onVerified.mock.calls.map(([each]) => each.attributes)).toEqual([
      { country: 'PT' },
    ]);
  });
});

describe('somebody who relays their own request to a victim', () => {
  test('cannot make it cross devices, and gets nothing without the response code', async () => {
    const site = newSite({});
    const { own, state, crossDevice, back } = await site.answered({ crossDevice: 'true' });
    expect(crossDevice).toBe(false);
    expect(await bodyOf(own.call('progress', { state }))).toEqual({ answered: false });
    expect(await statusOf(own.call('confirm', { state, digits: '000000' }))).toBe(410);
    expect(await statusOf(own.call('finish', { state, response_code: state }))).toBe(410);
    expect(await statusOf(site.reveal(back))).toBe(410);
    // The victim's browser spends the code.
    expect(await statusOf(site.visitor().finish(back))).toBe(403);
    expect(await statusOf(own.finish(back))).toBe(410);
    expect(site.onVerified).not.toHaveBeenCalled();
  });

  test('has three tries, however many posts race at however many instances', async () => {
    const site = newSite({ crossDevice: true });
    const { digits, wrong, type } = await site.shown();
    const replies = await Promise.all(Array.from({ length: 20 }, () => bodyOf(type(wrong))));
    expect(replies.flatMap(({ triesLeft }) => triesLeft ?? []).sort()).toEqual([0, 1, 2]);
    expect(await statusOf(type(digits))).toBe(410);
    expect(site.onVerified).not.toHaveBeenCalled();
  });

  test('cannot guess at the steps that count no tries', async () => {
    const site = newSite({ crossDevice: true });
    const { own, state, digits, wrong, type, back } = await site.shown();
    const key = keyOf(own);
    for (const step of ['finish', 'reveal'])
      expect(await statusOf(own.call(step, { state, response_code: key + digits }))).toBe(410);
    expect(await statusOf(own.finish(back))).toBe(410);
    expect(site.onVerified).not.toHaveBeenCalled();
    await Promise.all([type(wrong), type('')]);
    expect(await bodyOf(type(digits))).toEqual({ accepted: true });
  });

  test('has two minutes', async () => {
    const site = newSite({ crossDevice: true });
    const now = Date.now();
    setClock(now);
    const [early, late] = [await site.shown(), await site.shown()];
    setClock(now + 119_000);
    expect(await bodyOf(early.type(early.digits))).toEqual({ accepted: true });
    setClock(now + 120_000);
    expect(await statusOf(late.type(late.digits))).toBe(410);
    expect(await statusOf(late.own.call('progress', { state: late.state }))).toBe(410);
  });
});

test('a request that was made for one account does not count for the next in that browser', async () => {
  let account = 'ada';
  const site = newSite({ crossDevice: true }, { ask: (_) => ask }, { session: () => account });
  const { digits, type } = await site.shown();
  account = 'bob';
  expect(await statusOf(type(digits))).toBe(403);
  expect(site.onVerified).not.toHaveBeenCalled();
});

test('while it waits for the short code, the store holds neither that nor a value', async () => {
  const [memory, held] = [memoryRequestStore(), new Map()];
  const store = {
    ...memory,
    add: (key, text, end) => held.set(key, text) && memory.add(key, text, end),
    remove: (key) => (held.delete(key), memory.remove(key)),
  };
  const named = { ask: { type: 'pass', disclose: ['name'] } };
  const { own, digits } = await newSite({ crossDevice: true }, named, { store }).shown();
  const rows = [...held].flat().join(' ');
  expect(rows).toContain(' typed ');
  for (const secret of ['"Ada"', `"${digits}"`, keyOf(own)]) expect(rows).not.toContain(secret);
});

test('a W3C copy must be of the type, unexpired, and have exactly the claims that were asked for', async () => {
  const site = newSite({ format: 'ldp_vc' });
  const { state, request } = await site.open();
  const disclosing = [[], ['name'], ['name', 'country']].map((disclose) => ({ disclose }));
  const honest = await answerFor(wallet, request);
  const answers = [
    ...(await Promise.all(
      [...disclosing, { credential: visa.id }].map((each) => answerFor(wallet, request, each)),
    )),
    { ...honest, validUntil: '2020-01-01T00:00:00Z' },
    { ...honest, credentialSubject: { ...honest.credentialSubject, country: 'DE' } },
    await wallet.present(await issuers.verifier.createRequest(ask), { origin }),
  ];
  for (const answer of answers)
    expect(await statusOf(site.respond(state, { card: [answer] }))).toBe(400);
  expect(site.onError).not.toHaveBeenCalled();
});

test('a site that did not ask for a W3C copy takes none', async () => {
  const site = newSite({});
  const { state, request } = await site.open();
  const presentationHeader = headerOf(
    `redirect_uri:${origin}${PATH}`,
    JSON.parse(request.json).nonce,
  );
  const copy = await deriveW3c({
    wallet,
    credential: pass.id,
    disclose: ['country'],
    presentationHeader,
  });
  expect(await statusOf(site.respond(state, { card: [copy] }))).toBe(400);
});

describe("a site's own mistakes", () => {
  async function faultOf(site, fields?) {
    expect(await statusOf(site.start(site.visitor(), fields))).toBe(500);
    return site.onError.mock.calls[0][0].message;
  }

  test.each(['prove', 'pseudonym', 'ticket', 'also', 'purpose'])('%s with ldp_vc', async (name) => {
    const more = { ...ask, [name]: true };
    const fault = `requests.enter.ask has ${name}, but the format ldp_vc`;
    expect(() => newSite({ format: 'ldp_vc' }, { ask: more })).toThrow(fault);
    expect(await faultOf(newSite({ format: 'ldp_vc' }, { ask: () => more }))).toContain(fault);
  });

  test('a type with no copy, the wrong call in the page, and a misspelt option', async () => {
    const plain = newSite({ format: 'ldp_vc' }, { ask: { type: 'plain' } });
    expect(await faultOf(plain)).toContain('"plain" does not have w3c: true');
    expect(await faultOf(newSite(undefined))).toContain('has no openid4vp');
    expect(await faultOf(newSite({}), { mode: 'popup' })).toContain('with askByOpenid4vp');
    expect(() => newSite({ crossDevice: 'false' })).toThrow('crossDevice must be true or false');
    expect(() => newSite({ format: 'mso_mdoc' })).toThrow('format');
  });

  test('a request that is too long for a QR code, which still fits a link', async () => {
    const oneOf = Array.from({ length: 16 }, (_, k) => `${k}`.repeat(80));
    const long = { ask: { type: 'pass', prove: { country: { oneOf } } } };
    expect(await faultOf(newSite({ crossDevice: true }, long))).toMatch(
      /takes \d+ characters, and a QR code has room for 1900/,
    );
    expect((await newSite({}, long).open()).address.length).toBeGreaterThan(1900);
  });
});
