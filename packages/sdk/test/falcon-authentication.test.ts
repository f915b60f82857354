import { createHash } from 'node:crypto';

import * as falcon from '@quorate/sdk/falcon';
import { afterEach, beforeAll, expect, test, vi } from 'vitest';

import { Writer } from '../src/runtime/wire.js';

const origin = 'https://shop.example';
const utf8 = (text) => new TextEncoder().encode(text);
const refused = (call, code) => expect(call).rejects.toMatchObject({ name: 'QuorateError', code });

let secretKey, publicKey;
beforeAll(async () => {
  ({ secretKey, publicKey } = await falcon.generateKeyPair({ degree: 512 }));
});
afterEach(() => vi.useRealTimers());

async function exchange({ store, expiresIn, ...prover } = {}) {
  const shop = new falcon.Authenticator({ origin, store });
  const challenge = await shop.createChallenge({ expiresIn });
  const response = await falcon.respond({ secretKey, challenge, origin, ...prover });
  const answer = { publicKey, challenge, response };
  return { shop, answer, finish: (changes) => shop.authenticate({ ...answer, ...changes }) };
}

test('a response is accepted once, and so is its challenge', async () => {
  const { answer, finish } = await exchange();
  await finish();
  await refused(finish(), 'unknown-request');
  const response = await falcon.respond({ secretKey, challenge: answer.challenge, origin });
  await refused(finish({ response }), 'unknown-request');
});

test('an old response does not answer a new challenge', async () => {
  const { shop, finish } = await exchange();
  await refused(finish({ challenge: await shop.createChallenge() }), 'invalid-signature');
});

test('of concurrent answers at servers that share a store, one wins', async () => {
  const store = falcon.memoryRequestStore();
  const { answer } = await exchange({ store });
  const outcomes = await Promise.allSettled(
    Array.from({ length: 8 }, () =>
      new falcon.Authenticator({ origin, store }).authenticate(answer),
    ),
  );
  const codes = outcomes.map(({ reason }) => reason?.code ?? 'accepted').sort();
  expect(codes).toEqual(['accepted', ...Array(7).fill('unknown-request')]);
});

test('a site that relays a challenge gets a useless response', async () => {
  const { answer, finish } = await exchange({ origin: 'https://relay.example' });
  await refused(finish(), 'invalid-signature');
  const challenge = { ...answer.challenge, origin };
  await refused(falcon.respond({ secretKey, challenge, origin }), 'malformed');
  await refused(falcon.respond({ secretKey, challenge: answer.challenge }), 'invalid-argument');
});

test('a challenge is open only at the origin that made it, even in a shared store', async () => {
  const [store, other] = [falcon.memoryRequestStore(), 'https://other.example'];
  const { answer } = await exchange({ store, origin: other });
  const authenticator = new falcon.Authenticator({ origin: other, store });
  await refused(authenticator.authenticate(answer), 'unknown-request');
});

test('a challenge expires', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const [early, late] = [await exchange({ expiresIn: 30 }), await exchange({ expiresIn: 30 })];
  vi.advanceTimersByTime(29_999);
  await early.finish();
  vi.advanceTimersByTime(1);
  await refused(late.finish(), 'unknown-request');
  for (const expiresIn of [0, 601, NaN, '30']) {
    await refused(exchange({ expiresIn }), 'invalid-argument');
  }
});

test('a wrong key fails, and does not spend the challenge', async () => {
  const { answer, finish } = await exchange();
  const { secretKey } = await falcon.generateKeyPair({ degree: 512 });
  const response = await falcon.respond({ secretKey, challenge: answer.challenge, origin });
  await refused(finish({ response }), 'invalid-signature');
  await finish();
});

test('a response approves one message', async () => {
  const { finish } = await exchange({ message: utf8('pay 5') });
  await refused(finish(), 'invalid-signature');
  await refused(finish({ message: utf8('pay 50') }), 'invalid-signature');
  await finish({ message: utf8('pay 5') });
});

test('sign is no oracle for responses, nor respond for signatures', async () => {
  const { answer, finish } = await exchange();
  const nonce = Buffer.from(answer.challenge.nonce, 'base64url');
  const content = new Writer().text(origin).bytes(nonce).finish();
  const digest = createHash('sha3-512').update(content).digest();
  const identifier = Buffer.from('060960864801650304020a', 'hex');
  const context = utf8('quorate falcon response v1');
  // The last differs from what a response signs in the mode byte alone.
  for (const message of [content, digest, Buffer.concat([identifier, digest])]) {
    const forged = Buffer.from(await falcon.sign({ secretKey, message, context }));
    const response = { version: 1, signature: forged.toString('base64url') };
    await refused(finish({ response }), 'invalid-signature');
    const signature = Buffer.from(answer.response.signature, 'base64url');
    expect(await falcon.verify({ publicKey, message, context, signature })).toBe(false);
  }
});

test('messages may be JSON text, and an origin has one spelling', async () => {
  const { answer, finish } = await exchange({ origin: 'HTTPS://Shop.example:443/' });
  const text = (value) => `\uFEFF${JSON.stringify(value)}\r\n`;
  await finish({ challenge: text(answer.challenge), response: text(answer.response) });
});

test('malformed messages get typed errors', async () => {
  const { answer, finish } = await exchange();
  for (const [name, field] of Object.entries({ challenge: 'nonce', response: 'signature' })) {
    const fields = [7, '+', 'A'.repeat(5000)].map((value) => ({ version: 1, [field]: value }));
    for (const value of [undefined, null, '', '{', [], { version: 1 }, ...fields]) {
      await refused(finish({ [name]: value }), 'malformed');
    }
    await refused(finish({ [name]: { ...answer[name], version: 2 } }), 'unsupported-version');
  }
  await refused(finish({ challenge: { version: 1, nonce: 'AAAA' } }), 'malformed');
});

test('a failing store lets nobody in', async () => {
  const fail = () => Promise.reject(new Error('down'));
  const store = falcon.memoryRequestStore();
  await refused(exchange({ store: { ...store, add: fail } }), 'storage-failed');
  const { finish } = await exchange({ store: { ...store, remove: fail } });
  await refused(finish(), 'storage-failed');
});
