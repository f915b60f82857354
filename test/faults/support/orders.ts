// What must hold of an order, while it is under way and afterwards.

import { cpSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

import { decodeHead } from '@quorate/sdk/internal/protocol';
import { credentials as wasm, toHex } from '@quorate/sdk/internal/runtime';
import { expect } from 'vitest';

import { revocationFiles } from '../../../packages/issuer/dist/publishing/files.js';
import { listRevocations } from '../../../packages/issuer/dist/revocation/operator.js';
import { openStore } from '../../../packages/issuer/dist/store/store.js';
import { ask, expectAccepted, expectRefused, newHolder } from './cards.js';

const WATCH_PAUSE = 25;

const isDone = (entries) => entries.some(({ state }) => state === 'done');
/** As `fetch` reports it. */
const isBrokenConnection = (error) => error instanceof TypeError && error.cause !== undefined;

/** The digest of the list in the head that `get` gives, and whether that list has the handle. */
async function listing(get, handle) {
  const head = await get('head');
  if (!head) return { isListed: false };
  const { list } = decodeHead(head).head;
  const [isListed] = await wasm.call('listCheck', await get(toHex(list)), list, [handle]);
  return { digest: toHex(list), isListed };
}

const servedBy = (node) => async (name) => {
  const response = await fetch(`http://127.0.0.1:${node.options.port}/revocation/${name}`);
  const bytes = new Uint8Array(await response.arrayBuffer());
  return response.ok ? bytes : undefined;
};

/** Reads a copy, so that a killed node still has to recover its own files. */
async function inCopyOfStore(node, read) {
  const folder = node.newFolder();
  cpSync(node.folder, folder, { recursive: true });
  const store = await openStore(node.storageIn(folder), { create: false });
  try {
    return await read(store);
  } finally {
    await store.close();
    rmSync(folder, { recursive: true });
  }
}

/** Checks the files that a killed node has left, and gives its entries for the account. */
export function inspectRemains(node, { account, handle }) {
  return inCopyOfStore(node, async (store) => {
    const entries = await store.read((sql) => listRevocations(sql, 0, account));
    const { isListed } = await listing(revocationFiles(store), handle);
    expect(isDone(entries) && !isListed, 'stored as done, but not listed').toBe(false);
    return entries;
  });
}

/** Runs `work`, during which no node may call the order done while its head lacks the handle. */
export async function watching(nodes, { account, handle }, work) {
  let isOver = false;
  const watch = async (node, k) => {
    for (; !isOver; await sleep(WATCH_PAUSE)) {
      // A node that is down reports nothing. The report comes first, as the head may change meanwhile.
      if (!isDone(await node.call('revocations', account).catch(() => []))) continue;
      const served = await listing(servedBy(node), handle).catch((error) => {
        if (!isBrokenConnection(error)) throw error;
      });
      expect(served?.isListed, `node ${k + 1} reports done: does its head list it?`).not.toBe(
        false,
      );
    }
  };
  const [result] = await Promise.all(
    [work(), ...nodes.map(watch)].map((each) => each.finally(() => (isOver = true))),
  );
  return result;
}

export function allServeHeads(nodes) {
  const heads = () => Promise.all(nodes.map((node) => servedBy(node)('head')));
  return expect.poll(heads).not.toContain(undefined);
}

/** Gives an account a card that works, and describes the order of that `kind` which is to end it. */
export async function prepareOrder({ file, verifier }, kind, account) {
  const holder = await newHolder(file, account);
  await expectAccepted(verifier, holder);
  return { ...holder, kind, earlier: await ask(verifier) };
}

export function allDone(nodes, { account, kind }) {
  const entry = { account, kind, generation: 0, state: 'done', approvals: [] };
  // An order that is signed on both sides of midnight has two ends, and so two entries.
  const distinct = async (node) => [
    ...new Map(
      (await node.call('revocations', account)).map((each) => [JSON.stringify(each), each]),
    ).values(),
  ];
  return expect.poll(() => Promise.all(nodes.map(distinct))).toEqual(nodes.map(() => [entry]));
}

/** For an order that is done. `other` holds a card of another account. */
export async function expectInForce({ nodes, file, verifier, other }, order) {
  const { account, handle, kind, earlier } = order;
  const listings = await Promise.all(nodes.map((node) => listing(servedBy(node), handle)));
  expect(listings).toEqual(nodes.map(() => ({ digest: listings[0].digest, isListed: true })));

  await verifier.refresh();
  await expectRefused(verifier, order, earlier);
  await expectAccepted(verifier, other);
  const renewal = newHolder(file, account);
  if (kind === 'reset') await expectAccepted(verifier, await renewal);
  else
    await expect(renewal).rejects.toMatchObject({
      code: 'refused',
      message: expect.stringContaining('revoked'),
    });

  for (const node of nodes) {
    expect(await node.call('standing', account)).toEqual({
      generation: 1,
      isBarred: kind === 'revoke',
    });
    expect((await node.call('stored')).bans).toEqual([]);
  }
}
