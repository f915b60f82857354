// Nodes in this process that keep their state on disk, so that a test can stop and restart them.

import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { Committee } from '@quorate/sdk';
import * as bbs from '@quorate/sdk/bbs';
import { expect, onTestFinished, vi } from 'vitest';

import { Issuer } from '../../src/index.js';
import { openStore } from '../../src/store/store.js';

export const SECRET = 'a secret of this operator';
export const until = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 20 });

export async function freePort(): Promise<number> {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address() as AddressInfo;
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

export async function durableNode(options = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-node-'));
  mkdirSync(join(folder, 'volume'));
  const backup = join(folder, 'volume/state.backup');
  const storage = {
    database: join(folder, 'state.db'),
    secret: SECRET,
    backup,
    ...options.storage,
  };
  const port = options.port ?? (await freePort());
  const node = {
    folder,
    storage,
    issuer: undefined as unknown as Issuer,
    errors: [],
    events: [],
    async start(changes = {}) {
      const onError = (error) => node.errors.push(error);
      const onEvent = (event) => node.events.push(event);
      node.issuer = await Issuer.listen({
        policy: 'open',
        rawSigning: { hidden: [0] },
        threads: 0,
        onError,
        onEvent,
        ...options,
        ...changes,
        port,
        storage,
      });
    },
    stop: () => node.issuer.close(),
    /** Reads or writes the node's store as a command would. */
    async store(work) {
      const store = await openStore(storage);
      return work(store).finally(() => store.close());
    },
  };
  onTestFinished(async () => {
    await node.issuer?.close();
    rmSync(folder, { recursive: true });
  });
  await node.start();
  return node;
}

export const cardsOf = (nodes) => nodes.map(({ issuer }) => issuer.card);

export async function durableCommittee({
  threshold = 2,
  size = 3,
  credentials = [],
  ...options
} = {}) {
  const nodes = await Promise.all(Array.from({ length: size }, () => durableNode(options)));
  const terms = { threshold, issuers: cardsOf(nodes), credentials };
  const [file] = await Promise.all(nodes.map(({ issuer }) => issuer.generateKeys(terms)));
  return { nodes, file };
}

/** Much quicker to start, for a test that restarts nothing. */
export async function inMemory() {
  const options = { storage: 'memory', policy: 'open', rawSigning: { hidden: [0] }, threads: 0 };
  const issuer = await Issuer.listen(options);
  onTestFinished(() => issuer.close());
  return { issuer };
}

export async function memoryCommittee(size, types) {
  const nodes = await Promise.all(Array.from({ length: size }, inMemory));
  const terms = { threshold: 2, issuers: cardsOf(nodes), ...types };
  const [file] = await Promise.all(nodes.map(({ issuer }) => issuer.generateKeys(terms)));
  return { nodes, file };
}

export const allLinked = (nodes, epoch) =>
  until(() =>
    nodes
      .map(({ issuer }) => issuer.status())
      .every(
        (status) =>
          status.epoch === epoch &&
          status.ready &&
          status.links.every(({ state }) => state === 'up'),
      ),
  );

/** Gets a signature with this file, checks it under the file's key, and gives the signers. */
export async function signWith(file, options = {}) {
  const committee = await Committee.connect(file);
  try {
    const messages = [new Uint8Array([1]), new Uint8Array([2])];
    const { signature, signers } = await committee.sign({ messages, hidden: [0], ...options });
    const publicKey = Buffer.from(file.keys.bbs.publicKey, 'hex');
    expect(await bbs.verify({ publicKey, signature, messages })).toBe(true);
    return signers;
  } finally {
    committee.close();
  }
}
