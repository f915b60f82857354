// What an issuer spends on wallets that it has not yet authorised.

import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';

import { text } from '../../sdk/test/support/shapes.js';
import { LoadShedder } from '../src/signing/load-shedder.js';
import { connect, rawSocket, watchBinding } from './support/masked.js';
import { startRelayedCommittee } from './support/relayed.js';

const [PER_SOCKET, PER_ISSUER] = [32, 256];
const order = { messages: [text('Ada')], hideSignature: true };
const policy = {
  signIn: ({ token }) =>
    token === 'stranger' ? { allow: false, reason: 'Who are you?' } : { account: token },
  decide: ({ account }) => account === 'ada',
};
const offers = (socket, length) => Promise.all(Array.from({ length }, () => socket.offer('bob')));

let net, made;
beforeAll(async () => {
  // On a slow machine, issuers would be busy before they reach these limits.
  vi.spyOn(LoadShedder.prototype, 'hasRoom').mockReturnValue(true);
  net = await startRelayedCommittee({ size: 2, policy });
});
afterAll(() => net.close());
beforeEach(() => {
  made = 0;
  return watchBinding('maskOfferNew', () => made++);
});

test('a stranger gets no offer', async () => {
  const committee = await connect(net);
  for (const token of [undefined, 'stranger']) {
    await expect(committee.sign({ ...order, token })).rejects.toMatchObject({ code: 'refused' });
    await expect(committee.evaluate({ input: text('x'), token })).rejects.toMatchObject({
      code: 'refused',
    });
  }
  const socket = await rawSocket(net.issuer(1));
  expect(await socket.offer('x'.repeat(20_000))).toMatchObject({ code: 'limit-exceeded' });
  expect(made).toBe(0);
});

test('refused requests share one offer, and only a signed one uses it up', async () => {
  const committee = await connect(net);
  for (let k = 0; k < 5; k++) {
    await expect(committee.sign({ ...order, token: 'bob' })).rejects.toMatchObject({
      code: 'refused',
    });
  }
  await committee.sign({ ...order, token: 'ada' });
  expect(made).toBe(2);
  await committee.sign({ ...order, token: 'ada' });
  expect(made).toBe(4);
});

test('an abandoned offer is lent again', async () => {
  for (let k = 0; k < 5; k++) {
    const socket = await rawSocket(net.issuer(1));
    expect(await socket.offer('bob')).toMatchObject({ type: 'reply' });
    await socket.close();
  }
  expect(made).toBeLessThanOrEqual(1);
});

test('a lease serves one request, on its own socket', async () => {
  const [own, other] = [await rawSocket(net.issuer(1)), await rawSocket(net.issuer(1))];
  const offer = await own.offer('bob');
  expect(await other.redeem(offer)).toBe('expired');
  expect(await own.redeem(offer)).toBe('invalid-request');
  expect(await own.redeem(offer)).toBe('expired');
});

test('a socket keeps only its newest offers', async () => {
  const socket = await rawSocket(net.issuer(1));
  const lent = await offers(socket, PER_SOCKET + 8);
  expect(made).toBeLessThanOrEqual(PER_SOCKET);
  expect(await Promise.all(lent.map(socket.redeem))).toEqual([
    ...Array(8).fill('expired'),
    ...Array(PER_SOCKET).fill('invalid-request'),
  ]);
});

test('hoarders get a bounded number of offers, and keep nobody from signing', async () => {
  const modest = await rawSocket(net.issuer(2));
  const kept = await modest.offer('bob');
  const distinct = new Set();
  for (let k = 0; k < PER_ISSUER / PER_SOCKET + 2; k++) {
    const lent = await offers(await rawSocket(net.issuer(2)), PER_SOCKET);
    for (const { reply } of lent) distinct.add(reply.subarray(-32).join());
  }
  expect(made).toBeLessThanOrEqual(PER_ISSUER);
  expect(distinct.size).toBe(PER_ISSUER - 1);
  expect(await modest.redeem(kept)).toBe('invalid-request');
  const committee = await connect(net);
  await expect(committee.sign({ ...order, token: 'ada' })).resolves.toHaveProperty('signature');
});
