import { readFileSync } from 'node:fs';

import { QuorateError } from '@quorate/sdk';
import { unwrapKey } from '@quorate/sdk/internal/wallet';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { checksum, decodeRecovery, encodeRecovery } from '../src/recovery/file.js';
import { MAX_LEGS, MAX_ROUNDS } from '../src/protocol/state.js';
import { PLAIN_SECRETS } from './support/wallet.js';

const KEY = 'ab'.repeat(32);
const FILE_KEY = { key: KEY, wrapped: new TextEncoder().encode(KEY) };

const decode = (file) => decodeRecovery(file, PLAIN_SECRETS);
const read = (name = 'recovery-v1.json') =>
  readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8');

describe('of version 1', () => {
  /** Changes a file and repairs its checksum, as anyone can. */
  function resealed(text, change) {
    const file = JSON.parse(text);
    const { chains, swap } = { ...file, ...change(file) };
    return JSON.stringify({ ...file, chains, swap, checksum: checksum({ chains, swap }) });
  }

  test.each([
    ['as bytes', (text) => Buffer.from(text)],
    ['with a BOM and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['in UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['in UTF-16 BE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
    ['between blank lines', (text) => `\n\n  ${text}\u00a0\n`],
    [
      'on one line, in another order',
      (text) => JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(text)).reverse())),
    ],
  ])('reads the same %s', async (_, save) => {
    expect(await decode(save(read()))).toEqual(await decode(read()));
  });

  test('has room for the largest batch after its last round', async () => {
    const { swap } = await decode(read());
    const [leg] = swap.legs;
    const transactions = Object.fromEntries(
      ['lock', 'claim', 'refund', 'sweep'].map((kind) => [
        kind,
        { id: '', raw: '', kind, fee: '' },
      ]),
    );
    const legs = Array(MAX_LEGS).fill({
      ...leg,
      transactions,
      rounds: Array(MAX_ROUNDS).fill(leg.rounds[0]),
    });
    expect((await decode(encodeRecovery({ ...swap, legs }, [], FILE_KEY))).swap.legs).toEqual(legs);
  });

  test.each([
    ['a path', () => './swap.json', 'malformed'],
    ['an empty one', () => '', 'malformed'],
    ['null', () => 'null', 'malformed'],
    ['one cut short', (text) => text.slice(0, -40), 'malformed'],
    ['one with another address', (text) => text.replace('bcrt1q', 'bcrt1p'), 'damaged'],
    [
      'a later version',
      (text) => text.replace('"version": 1', '"version": 3'),
      'unsupported-version',
    ],
    [
      'a deeply nested one',
      (text) => text.replace('"swap": {', `"swap": {"a":${'['.repeat(1e5)}${']'.repeat(1e5)},`),
      'malformed',
    ],
    ['one with no swap', (text) => resealed(text, () => ({ swap: null })), 'malformed'],
    [
      'one with no legs',
      (text) => resealed(text, ({ swap }) => ({ swap: { ...swap, legs: [{}] } })),
      'malformed',
    ],
    ['one with no chains', (text) => resealed(text, () => ({ chains: [null] })), 'malformed'],
    [
      'one with too many values',
      (text) => text.replace('"swap": {', `"swap": {"a":[${'0,'.repeat(2 ** 17)}0],`),
      'malformed',
    ],
    ['a huge one', () => ' '.repeat(2 ** 24 + 1), 'limit-exceeded'],
    ['an object', (text) => JSON.parse(text), 'invalid-argument'],
  ])('%s is refused, and no key is quoted', async (_, spoil, code) => {
    const { seed } = JSON.parse(read()).swap;
    const error = await decode(spoil(read())).catch((thrown) => thrown);
    expect(error.code).toBe(code);
    expect(error.message).not.toContain(seed.slice(0, 8));
  });
});

describe('of version 2', () => {
  const stored = () => read('recovery-v2.json');

  test('opens with its passphrase', async () => {
    const opened = await decodeRecovery(stored(), {
      unwrap: (wrapped) => unwrapKey(wrapped, 'correct horse'),
    });
    expect(opened).toEqual(await decode(read()));
  });

  test('with a changed field is refused, even if the checksum is repaired', async () => {
    const file = JSON.parse(encodeRecovery((await decode(read())).swap, [], FILE_KEY));
    const spoilt = (text) =>
      fc.oneof(
        fc.jsonValue(),
        fc.nat(text.length - 1).map((at) => text.slice(0, at)),
        fc
          .nat(text.length - 2)
          .map((at) => text.slice(0, at) + (text[at] === 'A' ? 'B' : 'A') + text.slice(at + 1)),
      );
    const changes = fc.oneof(
      ...['wrappedKey', 'sealed'].map((name) => fc.record({ [name]: spoilt(file[name]) })),
    );
    await fc.assert(
      fc.asyncProperty(changes, async (change) => {
        const { wrappedKey, sealed } = { ...file, ...change };
        const repaired = { ...file, ...change, checksum: checksum({ wrappedKey, sealed }) };
        await expect(decode(JSON.stringify(repaired))).rejects.toBeInstanceOf(QuorateError);
        await expect(decode(JSON.stringify({ ...file, ...change }))).rejects.toMatchObject({
          code: 'damaged',
        });
      }),
      { seed: 1 },
    );
  });
});

test.each([
  ['a wallet backup', () => 'BEGIN QUORATE WALLET BACKUP\nAAAA\n', 'It is a wallet backup'],
  ['a picture', () => Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'), 'picture'],
  ['a file that is cut off', (text) => text.slice(0, 900), 'cut off'],
  ['no-break spaces', (text) => text.replaceAll('\n ', '\n\u00a0'), 'no-break spaces'],
  ['a committee file', () => '{"version":1,"epoch":1}', 'JSON of another kind'],
  ['a letter', () => 'Dear Ada,\nhere it is', 'text of another kind'],
  ['a path', () => 'C:\\Users\\Ada\\swap.json', 'not its path'],
])('the refusal of %s names the cause', async (_, spoil, words) => {
  await expect(decode(spoil(read()))).rejects.toThrow(words);
});
