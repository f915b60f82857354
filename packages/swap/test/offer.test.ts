import { readFileSync } from 'node:fs';

import { secp256k1 } from '@noble/curves/secp256k1.js';
import { sha256 } from '@noble/hashes/sha2.js';
import {
  concat,
  fromBase64Url,
  fromHex,
  QuorateError,
  toBase64Url,
  toHex,
  Writer,
} from '@quorate/sdk/internal/runtime';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { Box } from '../src/protocol/box.js';
import { formatAmount, readOffer } from '../src/index.js';
import { decodeMessage, encodeMessage } from '../src/protocol/message.js';
import { decodeOffer, encodeOffer, expectRelay } from '../src/protocol/offer.js';

fc.configureGlobal({ seed: 1, numRuns: 100 });

const failure = (code, text = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });
const hex = (minLength, maxLength = minLength) =>
  fc.uint8Array({ minLength, maxLength }).map(toHex);
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const u32 = fc.integer({ min: 0, max: 2 ** 32 - 1 });
const key = fc.constantFrom(
  ...[1n, 2n, 6n, 99n].map((k) => secp256k1.Point.BASE.multiply(k).toHex()),
);
const seconds = fc.integer({ min: 1, max: 14 * 86_400 });
const coins = fc.record(
  {
    chain: fc.constantFrom('bitcoin:regtest', 'eip155:11155111'),
    token: fc.constantFrom(`0x${'aB'.repeat(20)}`, 't'.repeat(100)),
    amount: fc.bigInt({ min: 1000n, max: 2n ** 128n - 1n }),
  },
  { requiredKeys: ['chain', 'amount'] },
);
const advance = optional(fc.bigInt({ min: 1n, max: 500n }));
const offers = fc.record({
  batch: hex(16),
  channel: key,
  relay: fc.constantFrom('wss://relay.example/', 'ws://127.0.0.1:8080/a?b'),
  expires: u32,
  chooser: coins,
  counterparty: coins,
  advances: fc.record({ chooser: advance, counterparty: advance }),
  timing: fc.record({ lock: seconds, gap: seconds, margin: seconds }),
});
const messages = fc.record({
  revision: u32,
  keys: fc.record({ funder: key, claimer: key, account: key }),
  ready: fc.boolean(),
  quit: fc.boolean(),
  locktimes: optional(fc.record({ chooser: u32, counterparty: u32 })),
  deposit: optional(fc.string({ maxLength: 100 })),
  round: optional(
    fc.record({
      number: fc.nat(255),
      statement: hex(0, 640),
      bindings: fc.record({ chooser: hex(0, 100), counterparty: hex(0, 100) }),
      preSignature: optional(hex(64)),
    }),
  ),
});

describe('an offer', () => {
  const [offer] = fc.sample(offers, 1);
  const text = encodeOffer(offer);

  test('decodes to what was encoded', () => {
    fc.assert(
      fc.property(offers, (each) => void expect(decodeOffer(encodeOffer(each))).toEqual(each)),
    );
  });

  test('is read at its longest', () => {
    const [most, chain] = [2n ** 128n - 1n, 'c'.repeat(64)];
    const side = { chain, token: 't'.repeat(100), amount: most };
    const relay = 'wss://relay.example/'.padEnd(256, 'a');
    const advances = { chooser: most, counterparty: most };
    const longest = { ...offer, relay, chooser: side, counterparty: side, advances };
    expect(decodeOffer(encodeOffer(longest))).toEqual(longest);
  });

  test.each([
    ['an advance of most of the amount', { amount: 1000n }, 501n, 'advance'],
    ['a token that is a sentence', { token: 'USDC (verified)' }, undefined, 'token'],
  ])('with %s is refused', (_, change, chooser, words) => {
    const side = { chain: 'a', amount: 1000n, ...change };
    const wrong = encodeOffer({ ...offer, chooser: side, advances: { chooser } });
    expect(() => readOffer(wrong)).toThrow(failure('malformed', words));
  });

  test('with neither a token nor an advance has only its first encoding', () => {
    const side = { chain: 'a', amount: 1000n };
    const plain = { ...offer, chooser: side, counterparty: side, advances: {} };
    const bodyOf = (each) => fromBase64Url(encodeOffer(each).split(':')[1]).subarray(0, -4);
    expect(bodyOf(plain)[0]).toBe(1);
    // The same terms as version 2 has them: a token of no letters.
    const extended = toHex(bodyOf({ ...plain, chooser: { ...side, token: '~' } }));
    const body = fromHex(
      extended.replace(
        toHex(new Writer().text('~').finish()),
        toHex(new Writer().text('').finish()),
      ),
    );
    const twin = `quorate-swap:${toBase64Url(concat(body, sha256(body).subarray(0, 4)))}`;
    expect(() => readOffer(twin)).toThrow(failure('malformed', 'version'));
  });

  test("is read from the acceptor's side", () => {
    expect(readOffer(text)).toMatchObject({ give: offer.counterparty, take: offer.chooser });
  });

  test.each([
    ['with spaces and a BOM', `\ufeff  ${text}\u00a0\r\n`],
    ['in a link', `https://wallet.example/swap#${text}`],
    ['in an escaped link', `https://wallet.example/?offer=${encodeURIComponent(text)}&from=mail`],
    ['broken over lines', text.replace(/.{40}/g, '$&\r\n  ')],
    ['in a sentence', `Here it is: "${text}". Be quick!`],
    ['before thanks', `${text} thanks!`],
    [
      'before a signature',
      `Hi,\n\n${text}\n\n-- \nAda Example\nSent from my phone\n${'Notice. '.repeat(900)}`,
    ],
    [
      'quoted in a reply',
      `On Monday, Ada wrote:\n> > ${text.replace(/.{60}/g, '$&\r\n> > ')}\n> Ada`,
    ],
    ['twice, as a link and its text', `<a href="https://wallet.example/#${text}">${text}</a>`],
    ['with zero-width spaces', text.replace(/.{20}/g, '$&\u200b')],
    ['with a capital from a phone', `Q${text.slice(1)}`],
  ])('is read %s', (_, pasted) => {
    expect(decodeOffer(pasted)).toEqual(offer);
  });

  test.each([
    ['nothing', '', 'does not hold'],
    ['no text', undefined, 'must be a text'],
    ['too much', text.padEnd(70_000), 'at most'],
    ['two at once', `${text}\n${encodeOffer({ ...offer, expires: 1 })}`, 'several offers'],
    ['one in lower case', text.toLowerCase(), 'mistyped'],
  ])('is not found in %s', (_, pasted, words) => {
    expect(() => readOffer(pasted as string)).toThrow(failure('malformed', words));
  });

  test('is read whatever follows it', () => {
    fc.assert(
      fc.property(offers, fc.string(), (each, rest) => {
        expect(decodeOffer(encodeOffer(each) + rest)).toEqual(each);
      }),
    );
  });

  test('that is cut short or has a wrong letter is refused', () => {
    fc.assert(
      fc.property(fc.integer({ min: 13, max: text.length - 1 }), (at) => {
        const typo = text.slice(0, at) + (text[at] === 'g' ? 'w' : 'g') + text.slice(at + 1);
        for (const spoilt of [text.slice(0, at), typo])
          expect(() => decodeOffer(spoilt)).toThrow(failure('malformed'));
      }),
    );
  });

  test.each([
    { channel: `02${'ff'.repeat(32)}` },
    { relay: 'ws://relay.example/' },
    { chooser: { chain: '<script>', amount: 1n } },
    { chooser: { chain: 'bitcoin:regtest', amount: 0n } },
    { chooser: { chain: 'bitcoin:regtest', amount: 2n ** 128n } },
    { timing: { lock: 0, gap: 1, margin: 1 } },
    { timing: { lock: 2 ** 31, gap: 1, margin: 1 } },
  ])('with a sound checksum and a bad field is refused (%#)', (fault) => {
    expect(() => readOffer(encodeOffer({ ...offer, ...fault }))).toThrow(failure('malformed'));
  });

  test.each([
    'https://relay.example',
    'ws://127.0.0.1.example',
    'wss://a:b@relay.example',
    'wss://relay.example/#',
    7,
  ])('cannot name the relay %j', (relay) =>
    expect(() => expectRelay(relay)).toThrow(failure('invalid-argument')),
  );
});

describe('a message', () => {
  test('decodes to what was encoded', () => {
    fc.assert(
      fc.property(
        messages,
        (each) => void expect(decodeMessage(encodeMessage(each))).toEqual(each),
      ),
    );
  });

  test('with a changed byte is refused, or is the one encoding of another message', () => {
    fc.assert(
      fc.property(messages, fc.nat(), fc.integer({ min: 1, max: 255 }), (message, at, mask) => {
        const bytes = encodeMessage(message);
        expect(() => decodeMessage(bytes.subarray(0, at % bytes.length))).toThrow(QuorateError);
        expect(() => decodeMessage(Uint8Array.of(...bytes, 0))).toThrow(QuorateError);
        bytes[at % bytes.length] ^= mask;
        let decoded;
        try {
          decoded = decodeMessage(bytes);
        } catch (error) {
          return void expect(error).toBeInstanceOf(QuorateError);
        }
        expect(encodeMessage(decoded)).toEqual(bytes);
      }),
    );
  });

  test('opens only unchanged, in its own direction and for its own offer', async () => {
    const [secret, salt, plain] = [1, 2, 3].map((k) => new Uint8Array(32).fill(k));
    const box = new Box(secret, 'chooser', salt);
    const sealed = await box.seal(plain);
    expect(await box.open(sealed)).toEqual(plain);
    for (const other of [new Box(secret, 'counterparty', salt), new Box(secret, 'chooser', plain)])
      expect([other.name === box.name, await other.open(sealed)]).toEqual([false, undefined]);
    for (const spoilt of [
      sealed.map((byte, k) => byte ^ Number(k === 20)),
      sealed.slice(0, 5),
      new Uint8Array(),
    ])
      expect(await box.open(spoilt)).toBeUndefined();
  });
});

test('amounts are written in whole coins', () => {
  const written = [0n, 1n, 500_000n, 1_000_000_000n].map((amount) =>
    formatAmount(amount, { decimals: 8, symbol: 'BTC' }),
  );
  expect(written).toEqual(['0 BTC', '0.00000001 BTC', '0.005 BTC', '10 BTC']);
});

test('an offer of version 1 keeps its terms, and is written the same', () => {
  const stored = readFileSync(new URL('fixtures/offer-v1.txt', import.meta.url), 'utf8');
  expect(readOffer(stored)).toEqual({
    advances: {},
    give: { chain: 'eip155:31337', amount: 10n ** 18n },
    take: { chain: 'bitcoin:regtest', amount: 10n ** 8n },
    relay: 'ws://127.0.0.1:37019/',
    expires: new Date('2026-12-25T11:12:28Z'),
    timing: { lock: 345_600, gap: 43_200, margin: 21_600 },
  });
  expect(encodeOffer(decodeOffer(stored))).toBe(stored.trim());
});

test('an offer of version 2 keeps its token and its advance, and is written the same', () => {
  const stored = readFileSync(new URL('fixtures/offer-v2.txt', import.meta.url), 'utf8');
  expect(readOffer(stored)).toMatchObject({
    give: { token: '0x5FbDB2315678afecb367f032d93F642f64180aa3', amount: 25_000_000n },
    advances: { give: 3n * 10n ** 15n, take: undefined },
  });
  expect(encodeOffer(decodeOffer(stored))).toBe(stored.trim());
});
