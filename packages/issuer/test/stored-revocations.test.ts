// Version 2 of what issuers, wallets and verifiers store: "eve" is barred, and one operator has
// approved a reset of "ada". Never rewrite the fixtures. They name the loopback ports 7465 and 7466.

import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { memoryRequestStore, memoryStore, Verifier, Wallet } from '@quorate/sdk';
import { deriveW3c, verifyW3c } from '@quorate/sdk/w3c';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';

import {
  newWallet,
  origin,
  passphrase,
  refusal,
  setClock,
  show,
} from '../../sdk/test/support/credentials.js';
import { readProposal } from '../src/cli/proposals/proposal-file.js';
import { restore } from '../src/store/backup.js';
import { connect, policy } from './support/accounts.js';
import { allLinked, durableNode, SECRET } from './support/nodes.js';
import { allDone, stateOf } from './support/revocation.js';

const pathOf = (name) => join(import.meta.dirname, 'fixtures/deployment-v2', name);
const fixture = (name) => fs.readFileSync(pathOf(name));
const file = JSON.parse(String(fixture('committee.json')));
const { rows, request, presentation } = JSON.parse(String(fixture('presentation.json')));

beforeEach(() => setClock((request.time + 10) * 1000));
afterEach(() => void vi.useRealTimers());

async function storedWallet() {
  const store = memoryStore();
  await store.replace(undefined, new Uint8Array(fixture('wallet.bin')));
  return newWallet(store);
}

/** It has its head and list from the rows, since no issuer runs. */
async function storedVerifier() {
  const store = memoryRequestStore();
  for (const row of rows) await store[row[0].endsWith(request.nonce) ? 'add' : 'put'](...row);
  return new Verifier({ origin, trust: [file], store });
}

test('a proposal keeps its fingerprint', async () => {
  expect((await readProposal(pathOf('proposal.json'))).fingerprint).toBe(
    'c1803c185518c14f1156c7bfc1165fd686bcc4b6f10c0c886bc67a9dfe00fa52',
  );
});

test('a ticket of a revocable card answers its stored request', async () => {
  expect([file.version, request.version, presentation.version]).toEqual([2, 2, 2]);
  expect(await (await storedVerifier()).verify(presentation, { request })).toMatchObject({
    version: 2,
    attributes: { name: 'Ada' },
  });
});

test('a wallet has its cards, its pseudonym, its count of tickets and its W3C copy', async () => {
  const wallet = await storedWallet();
  const [first, member, second] = await wallet.credentials();
  expect([first.attributes, second.attributes]).toEqual([
    { name: 'Ada', nick: 'a' },
    { name: 'Ada', nick: 'a', age: 30 },
  ]);
  expect((await wallet.preview(request, { origin })).ticket.left).toBe(2);
  expect(
    await show(await storedVerifier(), wallet, { type: 'card', pseudonym: true }),
  ).toMatchObject({
    pseudonym:
      'b021eef6cdf5ae8a9fb63189a5ea794f3e4b8f64b9f947536bb7b767079706ab3eb595bd770bed86ac8b19af211b170e',
    onePerAccount: true,
  });
  const presentationHeader = Uint8Array.of(1);
  const disclose = ['name'];
  const credential = await deriveW3c({
    wallet,
    credential: member.id,
    disclose,
    presentationHeader,
  });
  expect(await verifyW3c({ credential, trust: [file], presentationHeader })).toEqual({
    name: 'Ada',
  });
});

test('a backup keeps the mark of a revoked card', async () => {
  const options = { passphrase, store: memoryStore() };
  const { wallet } = await Wallet.restore(fixture('revoked-wallet.txt'), options);
  expect(await wallet.credentials()).toMatchObject([{ revoked: true }]);
});

test('a database and a backup keep their order and their approval', async () => {
  const folder = fs.mkdtempSync(join(tmpdir(), 'quorate-stored-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const storages = [1, 2].map((k) => {
    return { database: join(folder, `${k}.db`), secret: SECRET, backup: false };
  });
  fs.writeFileSync(storages[0].database, fixture('1.sqlite'), { mode: 0o600 });
  await restore(storages[1], fixture('2.backup'));
  const nodes = await Promise.all(
    storages.map((storage, k) =>
      durableNode({ port: 7465 + k, storage, policy, rawSigning: false }),
    ),
  );
  await allLinked(nodes, 2);
  await allDone(nodes, 'eve');
  expect(await stateOf(nodes[0], 'ada')).toBe('waiting');

  const committee = await connect(file);
  const order = { committee, type: 'member', attributes: { name: 'Eve' }, token: 'eve' };
  expect((await refusal((await newWallet()).request(order), 'refused')).message).toMatch(/revoked/);
  const wallet = await storedWallet();
  const signIn = () => show(new Verifier({ origin, trust: [file] }), wallet, { type: 'card' });
  await signIn();
  await nodes[1].issuer.reset('ada');
  await allDone(nodes, 'ada');
  await refusal(signIn(), 'revoked');
});
