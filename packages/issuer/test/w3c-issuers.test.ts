// Which types and keys may have W3C copies, and what a signer demands before it signs one.

import { Committee, Verifier } from '@quorate/sdk';
import { deriveW3c, exportW3c, verifyW3c } from '@quorate/sdk/w3c';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';

import * as copies from '../../sdk/src/credential/copy.js';
import { credentials as wasm } from '../../sdk/src/wasm/credentials.js';
import { DAY, newWallet, passphrase, refusal } from '../../sdk/test/support/credentials.js';
import { startLocalCommittee } from '../src/index.js';
import * as signerCopies from '../src/signing/copy.js';
import { card, connect, policy } from './support/accounts.js';
import { durableCommittee, memoryCommittee } from './support/nodes.js';

afterEach(() => void vi.restoreAllMocks());

const copied = { ...card, w3c: true, revocable: false };
const presentationHeader = 'a challenge';

async function start(options) {
  const local = await startLocalCommittee({
    threshold: 2,
    size: 2,
    credentials: [copied],
    ...options,
  });
  const committee = await Committee.connect(local.file);
  onTestFinished(() => (committee.close(), local.close()));
  const request = (wallet, name, more) =>
    wallet.request({ committee, type: 'card', attributes: { name }, token: 'ada', ...more });
  return { ...local, committee, request };
}

async function shown(wallet, { id }, trust) {
  const credential = await deriveW3c({
    wallet,
    credential: id,
    disclose: ['name'],
    presentationHeader,
  });
  return verifyW3c({ credential, trust, presentationHeader });
}

/** Has the wallet's calls into Rust go through `change`. */
function tamper(change) {
  const call = wasm.call.bind(wasm);
  vi.spyOn(wasm, 'call').mockImplementation((name, ...given) =>
    call(name, ...(change(name, given) ?? given)),
  );
}

const attribute = (spec) => ({ credentials: [{ ...copied, attributes: spec }] });

test.each([
  [{ credentials: [{ ...card, w3c: true }], policy }, /outlive a revocation.*revocable: false/],
  [{ credentials: [{ ...copied, revocable: true }], policy }, /outlive a revocation/],
  [attribute({ a: { type: 'string', hidden: true } }), /hidden/],
  [attribute({ a: { type: 'string', optional: true } }), /optional/],
  [attribute({ a: { type: 'string', owner: 1 } }), /owned/],
  [{ selfAsserted: { card: ['name'] } }, /self-asserted/],
  [{ credentials: [{ ...copied, type: 'a_:b0' }] }, /another meaning/],
  [{ policy: { ...policy, selfAsserted: () => ['name'] } }, /self-asserted/],
  ...['id', 'sub', 'a:b', 'a/b', 'hasOwnProperty'].map((name) => [
    attribute({ [name]: 'string' }),
    /another meaning/,
  ]),
])('no copy for %j', async (options, reason) => {
  expect((await refusal(start(options), 'invalid-argument')).message).toMatch(reason);
});

test('a copy takes the policy, and is one charge with its card', async () => {
  const { file, request } = await start({ policy, quotas: { credentials: { limit: 1 } } });
  const wallet = await newWallet();
  const finished = [];
  tamper((name) => void (name === 'credentialFinish' && finished.push(name)));
  await refusal(request(wallet, 'typo'), 'refused');
  expect(finished).toEqual([]);
  expect(await shown(wallet, await request(wallet, 'Ada'), [file])).toEqual({ name: 'Ada' });
  expect((await refusal(request(wallet, 'Eve'), 'refused')).message).toMatch(/quota/);
});

test("a stolen token gets no copy of an enrolled account's card", async () => {
  const { request } = await start({ policy });
  await request(await newWallet(), 'Ada');
  const asked = new Set();
  tamper((name, [, order]) => void asked.add(name === 'credentialRequest' ? order.kind : name));
  expect((await refusal(request(await newWallet(), 'Ada'), 'refused')).message).toMatch(
    /another wallet/,
  );
  expect([asked.has('copy'), asked.has('credentialFinish')]).toEqual([true, false]);
});

test('a retry after a failure between copy and card is free', async () => {
  const { request } = await start({ policy, quotas: { credentials: { limit: 1 } } });
  const [wallet, stop] = [await newWallet(), new AbortController()];
  tamper(
    (name, [, order]) =>
      void (name === 'credentialRequest' && order.kind === 'credential' && stop.abort()),
  );
  await refusal(request(wallet, 'Ada', { signal: stop.signal }), 'closed');
  expect(await wallet.credentials()).toEqual([]);
  expect((await request(wallet, 'Ada')).w3c).toBeDefined();
});

test('a signer refuses a value that the wallet should have, and raw messages under such a header', async () => {
  const { committee, request } = await start();
  vi.spyOn(copies, 'expectCopyable').mockImplementationOnce(() => undefined);
  await expect(request(await newWallet(), '_:b0')).rejects.toThrow(/cannot hold/);
  const sign = (length, scheme) =>
    committee.sign({ header: new Uint8Array(length), messages: [], scheme });
  expect((await refusal(sign(64), 'invalid-argument')).message).toMatch(/64 bytes/);
  await Promise.all([sign(63), sign(65), sign(64, 'bbs-plus')]);
});

test('a wallet stores no copy that one signer has spoilt', async () => {
  const { request } = await start();
  const [wallet, { copyOf }] = [await newWallet(), signerCopies];
  let calls = 0;
  vi.spyOn(signerCopies, 'copyOf').mockImplementation(async (...given) => {
    const [header, messages] = await copyOf(...given);
    return [header, calls++ % 2 ? messages : [Uint8Array.of(1)]];
  });
  await expect(request(wallet, 'Ada', { timeout: 2000 })).rejects.toThrow(/disagree/);
  expect(await wallet.credentials()).toEqual([]);
});

test('a copy on which all signers have cheated never leaves the wallet', async () => {
  const { request } = await start();
  const wallet = await newWallet();
  vi.spyOn(signerCopies, 'copyOf').mockResolvedValue([new Uint8Array(64), []]);
  const options = { wallet, credential: (await request(wallet, 'Ada')).id };
  await refusal(exportW3c(options), 'invalid-signature');
  await refusal(deriveW3c({ ...options, presentationHeader }), 'invalid-signature');
});

test('a revoked account gets no copy', async () => {
  const { request, revoke } = await start({
    policy,
    credentials: [copied, { ...card, type: 'other' }],
  });
  const wallet = await newWallet();
  await request(wallet, 'Ada');
  await revoke('ada');
  const called = new Set();
  tamper((name) => void called.add(name));
  expect((await refusal(request(wallet, 'Ada'), 'refused')).message).toMatch(/revoked/);
  expect(called).not.toContain('credentialFinish');
});

const inDays = (days) => new Date(Date.now() + days * DAY * 1000).toISOString().slice(0, 10);

test('one signer cannot make the card a second charge, by shortening it after the copy', async () => {
  let isCheating = false;
  const decide = ({ issuer }) =>
    !(isCheating && issuer === 2) || { allow: true, validUntil: inDays(100) };
  const { request } = await start({
    policy: { ...policy, decide },
    quotas: { credentials: { limit: 1 } },
  });
  const wallet = await newWallet();
  tamper((name) => void (name === 'credentialFinish' && (isCheating = true)));
  await refusal(request(wallet, 'Ada'), 'no-quorum');
  vi.restoreAllMocks();
  isCheating = false;
  expect((await request(wallet, 'Ada')).w3c).toBeDefined();
});

test('a card keeps the latest copy of any renewal or backup, and gets none that has ended', async () => {
  let validUntil;
  const { nodes, file } = await durableCommittee({
    size: 2,
    credentials: [card],
    policy: () => ({ allow: true, validUntil }),
  });
  const [wallet, other] = [await newWallet(), await newWallet()];
  const order = { committee: await connect(file), type: card, attributes: { name: 'Ada' } };
  const { id, expires } = await wallet.request(order);
  await other.import(await wallet.export(), { passphrase });
  await Promise.all(nodes.map(({ issuer }) => issuer.reshare({ credentials: [copied] })));
  const ends = [];
  for (const days of [100, 200, 100]) {
    validUntil = inDays(days);
    const renewed = await wallet.renew(id);
    expect(renewed.expires).toEqual(expires);
    ends.push(renewed.w3c.expires.getTime());
  }
  expect([ends[0] < ends[1], ends[2]]).toEqual([true, ends[1]]);
  await other.import(await wallet.export(), { passphrase });
  expect(await other.credentials()).toEqual(await wallet.credentials());

  vi.spyOn(copies, 'endOfCopy').mockReturnValue(1);
  expect((await wallet.request(order)).w3c).toBeUndefined();
});

test('a type gains a copy, a version and a mark by resharings, and its cards stay valid', async () => {
  const { nodes, file: first } = await memoryCommittee(2, { credentials: [card] });
  const reshare = async (changes) =>
    (await Promise.all(nodes.map(({ issuer }) => issuer.reshare(changes))))[0];
  const wallet = await newWallet();
  const old = await wallet.request({
    committee: await connect(first),
    type: card,
    attributes: { name: 'Ada' },
  });
  expect([first.reservesW3cHeaders, old.w3c]).toEqual([true, undefined]);

  const second = await reshare({ credentials: [copied] });
  const renewed = await wallet.renew(old.id);
  expect([renewed.id, await shown(wallet, renewed, [second])]).toEqual([old.id, { name: 'Ada' }]);

  const later = { ...copied, version: 2, attributes: { ...card.attributes, age: 'integer' } };
  const third = await reshare({ credentials: [later] });
  const newer = await wallet.renew(old.id, { type: later, attributes: { age: 36 } });
  for (const held of [renewed, newer])
    expect(await shown(wallet, held, [third])).toEqual({ name: 'Ada' });
  await refusal(shown(wallet, newer, [second]), 'unknown-type');

  let published = third;
  vi.spyOn(globalThis, 'fetch').mockImplementation(async () => Response.json(published));
  const url = 'https://wallet.example/committee.json';
  const verifier = new Verifier({ origin: 'https://shop.example', trust: [{ file: second, url }] });
  expect(await shown(wallet, newer, verifier)).toEqual({ name: 'Ada' });

  const selfAsserted = { card: ['name'] };
  await refusal(reshare({ selfAsserted }), 'invalid-argument');
  const fourth = await reshare({ selfAsserted, credentials: [{ ...later, w3c: false }] });
  published = fourth;
  await verifier.refresh();
  for (const trust of [[fourth], [third, fourth], verifier])
    await refusal(shown(wallet, newer, trust), 'invalid-argument');
});
