import { cpSync, rmSync } from 'node:fs';

import { Committee, defineCredential, memoryStore, Verifier, Wallet } from '@quorate/sdk';
import { encodeCommitteeFile } from '@quorate/sdk/internal/protocol';
import { credentials as wasm } from '@quorate/sdk/internal/runtime';
import { describe, expect, onTestFinished, test } from 'vitest';

import { issuerModule } from '../src/wasm.js';
import {
  allLinked,
  cardsOf,
  durableCommittee,
  durableNode,
  signWith,
  until,
} from './support/nodes.js';

const keysOf = ({ keys }) => Object.values(keys).map(({ publicKey }) => publicKey);
const sharesOf = (node) => node.store(async (store) => (await store.summary()).shares);
const reshare = (nodes, terms) => Promise.all(nodes.map(({ issuer }) => issuer.reshare(terms)));

test('nodes that restart serve the same committee', async () => {
  const { nodes, file } = await durableCommittee();
  for (const node of nodes) await node.stop();
  for (const node of nodes.slice(1)) await node.start();
  expect(nodes[1].issuer.file).toEqual(file);
  expect(await signWith(file)).toEqual([2, 3]);
});

describe('a refresh', () => {
  test('by one member renews all shares and link keys, keeps the keys, and erases the old', async () => {
    const { nodes, file } = await durableCommittee();
    const [{ digest }] = await sharesOf(nodes[0]);
    const oldShare = await nodes[0].store((store) => store.share(digest));

    const next = await nodes[1].issuer.refresh();
    await allLinked(nodes, 2);
    expect(keysOf(next)).toEqual(keysOf(file));
    expect(next.issuers).toEqual(cardsOf(nodes));
    for (const [k, { identity }] of file.issuers.entries()) {
      expect(next.keys.bbs.shares[k]).not.toBe(file.keys.bbs.shares[k]);
      expect(next.issuers[k].identity.slice(0, 64)).toBe(identity.slice(0, 64));
      expect(next.issuers[k].identity.slice(64)).not.toBe(identity.slice(64));
      expect(await sharesOf(nodes[k])).toMatchObject([{ epoch: 2 }]);
    }
    await expect(
      issuerModule.call('signerOpen', await encodeCommitteeFile(wasm, next), oldShare, 1),
    ).rejects.toThrow(/share/);
    expect(await signWith(file)).toHaveLength(2);
    expect(nodes.flatMap(({ errors }) => errors)).toEqual([]);
  });

  test('runs on a schedule', async () => {
    const { nodes, file } = await durableCommittee({ size: 2, refresh: { every: 1 } });
    await until(() => nodes.every(({ issuer }) => issuer.status().epoch >= 3));
    expect(keysOf(nodes[0].issuer.file)).toEqual(keysOf(file));
  });

  test('needs the order of a member that joins none by itself', async () => {
    const { nodes } = await durableCommittee({ size: 2, refresh: { join: false } });
    await expect(nodes[0].issuer.refresh()).rejects.toMatchObject({
      code: 'ceremony-failed',
      issuers: [2],
      message: expect.stringContaining('declined'),
    });
    expect(await sharesOf(nodes[1])).toMatchObject([{ epoch: 1 }]);
    await Promise.all(nodes.map(({ issuer }) => issuer.refresh()));
    await allLinked(nodes, 2);
  });

  test('that lacks a member names it, and the old shares go on working', async () => {
    const { nodes, file } = await durableCommittee();
    await nodes[2].stop();
    await expect(nodes[0].issuer.refresh({ timeout: 2_000 })).rejects.toMatchObject({
      issuers: [3],
      message: expect.stringMatching(/^The refresh failed/),
    });
    expect(await signWith(file)).toEqual([1, 2]);
  });
});

describe('a resharing', () => {
  test('from 2-of-3 to 3-of-5 keeps credentials good, and old files lead to the new roster', async () => {
    const pass = defineCredential({ type: 'pass', attributes: { tier: 'string' } });
    const { nodes, file } = await durableCommittee({ credentials: [pass] });
    const wallet = await Wallet.open({ passphrase: 'correct horse', store: memoryStore() });
    const committee = await Committee.connect(file);
    onTestFinished(() => committee.close());
    await wallet.request({ committee, type: pass, attributes: { tier: 'gold' } });

    const parent = await nodes[0].issuer.refresh();
    await allLinked(nodes, 2);
    const members = [
      await durableNode(),
      nodes[2],
      await durableNode(),
      nodes[1],
      await durableNode(),
    ];
    const terms = {
      parent,
      dealers: [1, 2],
      threshold: 3,
      issuers: cardsOf(members),
      credentials: [pass],
    };
    const [next] = await reshare([...members, nodes[0]], terms);
    expect(next).toMatchObject({ epoch: 3, threshold: 3 });
    expect(nodes[0].issuer.status().state).toBe('retired');
    expect(await sharesOf(nodes[0])).toEqual([]);

    const origin = 'https://shop.example';
    const verifier = new Verifier({ origin, trust: [next] });
    const request = await verifier.createRequest({ type: pass, disclose: ['tier'] });
    const { attributes } = await verifier.verify(await wallet.present(request, { origin }), {
      request,
    });
    expect(attributes).toEqual({ tier: 'gold' });

    // Of the old addresses only the retired node's is left.
    await until(() => members[0].store(async (store) => (await store.chain(0, 9)).length === 3));
    await Promise.all([nodes[1].stop(), nodes[2].stop()]);
    expect(await signWith(file)).toEqual([1, 3, 5]);
  });

  test('repairs a member that is back from an old backup', async () => {
    const { nodes, file } = await durableCommittee();
    const [first, , third] = nodes;
    const backup = `${first.folder}/backup`;
    await third.stop();
    cpSync(third.folder, backup, { recursive: true });
    await third.start();
    await allLinked(nodes, 1);
    const parent = await first.issuer.refresh();
    await third.stop();
    rmSync(third.folder, { recursive: true });
    cpSync(backup, third.folder, { recursive: true });
    await third.start();
    await until(() => third.issuer.status().state === 'lost-share');
    expect(await sharesOf(third)).toEqual([]);

    await reshare(nodes, { parent, dealers: [1, 2], threshold: 2, issuers: cardsOf(nodes) });
    await first.stop();
    expect(await signWith(file)).toEqual([2, 3]);
  });

  test('goes nowhere unless each dealer has approved the very same proposal', async () => {
    const { nodes, file } = await durableCommittee();
    const intruder = await durableNode();
    const terms = { parent: file, dealers: [1, 2], threshold: 2, timeout: 2_000 };
    const greedy = { ...terms, issuers: cardsOf([nodes[0], intruder]) };
    const failed = { code: 'ceremony-failed' };
    const attempt = (node, what) => expect(node.issuer.reshare(what)).rejects.toMatchObject(failed);
    await Promise.all([attempt(nodes[0], greedy), attempt(intruder, greedy)]);
    await Promise.all([
      attempt(nodes[0], greedy),
      attempt(intruder, greedy),
      attempt(nodes[1], {
        ...terms,
        issuers: cardsOf([nodes[0], intruder, nodes[1]]),
        threshold: 3,
      }),
    ]);
    expect(await sharesOf(intruder)).toEqual([]);
    for (const node of nodes) expect(await sharesOf(node)).toMatchObject([{ epoch: 1 }]);
  });

  test('is refused for a parent that has been overtaken, or of another committee', async () => {
    const [{ nodes, file }, other] = await Promise.all([
      durableCommittee({ size: 2 }),
      durableCommittee({ size: 2 }),
    ]);
    const { issuer } = nodes[0];
    const from = (parent) =>
      issuer.reshare({ parent, dealers: [1, 2], threshold: 2, issuers: parent.issuers });
    await expect(from(other.file)).rejects.toThrow('another committee');
    await expect(
      issuer.generateKeys({ threshold: 2, issuers: cardsOf([nodes[0], other.nodes[0]]) }),
    ).rejects.toThrow('already has keys');
    await issuer.refresh();
    await expect(
      issuer.reshare({
        parent: file,
        dealers: [1, 2],
        threshold: 2,
        issuers: [...file.issuers, other.file.issuers[0]],
      }),
    ).rejects.toThrow('this node is in epoch 2');
  });
});
