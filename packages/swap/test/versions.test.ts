// What a later release wrote is reported as that, and not as cheating or damage.

import { readFileSync } from 'node:fs';

import { sha256 } from '@noble/hashes/sha2.js';
import { concat, fromBase64Url, QuorateError, toBase64Url } from '@quorate/sdk/internal/runtime';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';

import { readOffer } from '../src/index.js';
import * as message from '../src/protocol/message.js';
import { checksum, decodeRecovery } from '../src/recovery/file.js';
import { MemoryWorld, useFakeClock, User } from './support/memory-world.js';
import { PLAIN_SECRETS } from './support/wallet.js';

useFakeClock();
let world;
beforeEach(() => void (world = new MemoryWorld()));
afterEach(() => world.close());

const LATER = { code: 'unsupported-version' };
const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8');

test("a counterparty's message, which gives no reason to drop its leg", async () => {
  const [alice, bob] = await world.start();
  const { encodeMessage } = message;
  const later = vi
    .spyOn(message, 'encodeMessage')
    .mockImplementation((each) => Uint8Array.of(2, ...encodeMessage(each).subarray(1)));
  await bob.act();
  later.mockRestore();
  await alice.act();
  expect(alice.status).toMatchObject({
    problems: [LATER],
    legs: [{ stage: 'offered', reason: undefined }],
  });

  // Nor does it keep the offer from the next to accept.
  const carol = new User(world);
  await carol.open();
  world.users.push(carol);
  const addresses = { 'memory:a': 'mine', 'memory:b': 'mine' };
  await carol.swaps.accept(alice.swap.offers[0], { addresses });
  for (const user of [carol, alice]) await user.act();
  expect(alice.status.problems).toEqual([]);
  expect(alice.stages).not.toEqual(['offered']);
});

test("a relay's frames", async () => {
  const [alice] = await world.start();
  alice.swap.runner.relay.fault = new QuorateError(LATER.code, 'Update.');
  expect(alice.swap.status.problems).toMatchObject([LATER]);
});

test('an offer', () => {
  const [prefix, digits] = fixture('offer-v1.txt').split(':');
  const body = Uint8Array.of(3, ...fromBase64Url(digits).subarray(1, -4), 7);
  const offer = `${prefix}:${toBase64Url(concat(body, sha256(body).subarray(0, 4)))}`;
  expect(() => readOffer(offer)).toThrow(expect.objectContaining(LATER));
});

test('a recovery file, or the swap in one', async () => {
  const file = JSON.parse(fixture('recovery-v1.json'));
  const body = { chains: 'of another shape', swap: { version: 2 } };
  for (const later of [{ version: 3 }, { ...body, checksum: checksum(body) }]) {
    const text = JSON.stringify({ ...file, ...later });
    await expect(decodeRecovery(text, PLAIN_SECRETS)).rejects.toMatchObject(LATER);
  }
});
