// What a committee has said of a type stays true: its definition, its marks and its owners.

import { Committee, memoryStore, Wallet } from '@quorate/sdk';
import { selfAssertedOf } from '@quorate/sdk/internal/protocol';
import { describe, expect, onTestFinished, test } from 'vitest';

import { checkProposal } from '../src/ceremony/proposal.js';
import { oidcPolicy, startLocalCommittee } from '../src/index.js';
import { cardsOf, inMemory, memoryCommittee } from './support/nodes.js';

const card = {
  type: 'card',
  attributes: { name: 'string', role: 'string', pin: { type: 'string', hidden: true } },
};
const exposed = { ...card, attributes: { ...card.attributes, pin: 'string' } };
const reshare = async (nodes, terms) =>
  (await Promise.all(nodes.map(({ issuer }) => issuer.reshare(terms))))[0];

describe('marks', () => {
  test('are added by a resharing that names nothing else, and outlast all that follows', async () => {
    const { nodes, file } = await memoryCommittee(2, { credentials: [card] });
    expect(selfAssertedOf(file, 'card')).toEqual(['pin']);
    const marked = await reshare(nodes, { selfAsserted: { card: ['role'] } });
    expect(marked.credentials).toEqual(file.credentials);
    expect(selfAssertedOf(marked, 'card')).toEqual(['pin', 'role']);

    const { threshold, issuers, credentials } = marked;
    await expect(
      checkProposal({ threshold, issuers, credentials, parent: marked, dealers: [1, 2] }),
    ).rejects.toThrow('"role" of the credential type "card" is no longer marked');

    await nodes[0].issuer.refresh();
    await expect.poll(() => nodes[1].issuer.file.epoch).toBe(3);
    await reshare(nodes, { credentials: [], selfAsserted: {} });
    await reshare(nodes, { credentials: [card] });
    const committee = await Committee.connect(file);
    onTestFinished(() => committee.close());
    expect(committee.file).toMatchObject({ epoch: 5, selfAsserted: { card: ['role'] } });
    await expect(
      Committee.connect({ ...committee.file, selfAsserted: undefined }),
    ).rejects.toMatchObject({ code: 'invalid-committee' });
  });

  test('of a local committee come from its options and its policy', async () => {
    const policy = oidcPolicy({
      issuer: 'https://login.example',
      audience: (issuer) => `quorate-${issuer}`,
      jwks: { keys: [{ kty: 'OKP', crv: 'Ed25519', x: 'A'.repeat(43) }] },
      selfAsserted: ['role', 'pin'],
    });
    const options = { threshold: 2, size: 2, credentials: [card], policy };
    const local = await startLocalCommittee({ ...options, selfAsserted: { card: ['name'] } });
    onTestFinished(local.close);
    expect(local.file.selfAsserted).toEqual({ card: ['name', 'role'] });
    await expect(
      startLocalCommittee({ ...options, selfAsserted: { card: ['rôle'] } }),
    ).rejects.toThrow('no attribute of "card"');
  });
});

test('a dropped name keeps its definition, also for a newcomer, and old cards fit again', async () => {
  const { nodes, file } = await memoryCommittee(2, { credentials: [card] });
  const dropped = await reshare(nodes, { credentials: [] });
  expect(dropped).toMatchObject({ credentials: [], retired: file.credentials });

  const all = [...nodes, await inMemory()];
  const terms = { parent: dropped, issuers: cardsOf(all) };
  for (const { issuer } of all) {
    await expect(issuer.reshare({ ...terms, credentials: [exposed] })).rejects.toThrow(
      '"card" is defined otherwise in an earlier epoch',
    );
  }
  await expect(checkProposal({ ...terms, threshold: 2, dealers: [1, 2] })).rejects.toThrow(
    'neither issued nor retired',
  );

  const revived = await reshare(all, { ...terms, credentials: [card] });
  expect([revived.credentials, revived.retired]).toEqual([file.credentials, undefined]);
  const committee = await Committee.connect(file);
  onTestFinished(() => committee.close());
  const wallet = await Wallet.open({ passphrase: 'a long passphrase', store: memoryStore() });
  const attributes = { name: 'Ada', role: 'user', pin: '7' };
  expect(await wallet.request({ committee, type: card, attributes })).toMatchObject({ attributes });
});

describe('an owner', () => {
  const permit = { type: 'permit', attributes: { degree: { type: 'string', owner: 2 } } };
  const urlsOf = (cards) => cards.map(({ url }) => url);

  test('keeps its number, and is replaced only by a transfer', async () => {
    const { nodes } = await memoryCommittee(3, { credentials: [permit] });
    const [, b, c] = nodes;
    const parent = await reshare([b, c], { issuers: cardsOf([b, c]) });
    expect(urlsOf(parent.issuers)).toEqual(urlsOf(cardsOf([c, b])));

    const d = await inMemory();
    const terms = { parent, issuers: cardsOf([c, d]) };
    await expect(d.issuer.reshare(terms)).rejects.toThrow('issuer 2 owns "degree" of "permit"');
    const next = await reshare([b, c, d], { ...terms, transfers: [2] });
    expect(urlsOf(next.issuers)).toEqual(urlsOf(cardsOf([c, d])));
  });

  test('does not change unnamed while its type is retired', async () => {
    const { nodes } = await memoryCommittee(2, { credentials: [permit] });
    await reshare(nodes, { credentials: [], issuers: cardsOf(nodes).reverse() });
    await expect(nodes[0].issuer.reshare({ credentials: [permit] })).rejects.toThrow(
      'transfers: [2]',
    );
  });
});

test('a new validFor that looks like days is refused, and one that the committee has is not', async () => {
  const yearly = { type: 'yearly', validFor: 365, attributes: {} };
  const refusal = 'validFor is in seconds, so "yearly" would last 365 s';
  await expect(
    startLocalCommittee({ threshold: 2, size: 2, credentials: [yearly] }),
  ).rejects.toThrow(refusal);

  const hourly = { type: 'hourly', validFor: 3_600, attributes: {} };
  const credentials = [hourly, yearly];
  const { nodes } = await memoryCommittee(2, { credentials, shortLived: ['yearly'] });
  await expect(
    nodes[0].issuer.reshare({ credentials: [{ ...yearly, type: 'monthly', validFor: 30 }] }),
  ).rejects.toThrow('"monthly" would last 30 s');
  expect((await reshare(nodes, { credentials })).credentials).toMatchObject(credentials);
});
