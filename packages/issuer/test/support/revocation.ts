// Committees with a revocable type, and a second implementation of their heads, orders and lists.

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { blake3 } from '@noble/hashes/blake3.js';
import { Verifier } from '@quorate/sdk';
import * as bbs from '@quorate/sdk/bbs';
import { onTestFinished, vi } from 'vitest';

import { newWallet, origin, show } from '../../../sdk/test/support/credentials.js';
import { card, policy, requester } from './accounts.js';
import { durableCommittee, until } from './nodes.js';

const { Fr } = bls12_381.fields;
export const now = () => Math.floor(Date.now() / 1000);

/** Moves every clock on until the test ends, and lets it run. */
export function skip(seconds) {
  const at = Date.now() + seconds * 1000 - performance.now();
  const spy = vi.spyOn(Date, 'now').mockImplementation(() => Math.floor(at + performance.now()));
  onTestFinished(() => spy.mockRestore());
}

const little = (number, length) => {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt(number));
  return bytes.subarray(0, length);
};
export const toScalar = (bytes) => BigInt(`0x${Buffer.from(bytes).toString('hex')}`);
const fromScalar = (scalar) => Buffer.from(scalar.toString(16).padStart(64, '0'), 'hex');

/** The hash of the protocol. */
export function hash(tag, fields, dkLen = 32) {
  const all = [Buffer.from(`quorate-v1/${tag}`), ...fields];
  return Buffer.from(
    blake3(Buffer.concat(all.flatMap((each) => [little(each.length, 8), each])), { dkLen }),
  );
}

export function listOf(handles: bigint[]) {
  let terms = [0n, 1n];
  for (const root of handles)
    terms = [0n, ...terms].map((term, k) => Fr.sub(term, Fr.mul(root, terms[k] ?? 0n)));
  const file = Buffer.concat(terms.map(fromScalar));
  return { file, digest: hash('revocation/list', [file]) };
}

/** What t operators could do together: sign with the whole key. */
export async function wholeKey(nodes, threshold = 2) {
  const signers = nodes.slice(0, threshold);
  const numbers = signers.map(({ issuer }) => BigInt(issuer.status().issuer));
  let key = 0n;
  for (const [k, node] of signers.entries()) {
    const secret = await node.store(async (store) =>
      store.share((await store.summary()).head.digest),
    );
    const weights = numbers.map((x) =>
      x === numbers[k] ? 1n : Fr.div(x, Fr.create(x - numbers[k])),
    );
    key = Fr.add(
      key,
      weights.reduce((a, b) => Fr.mul(a, b), toScalar(secret.subarray(1, 33))),
    );
  }
  const publicKey = Buffer.from(nodes[0].issuer.file.keys.bbs.publicKey, 'hex');
  const keys = { secretKey: fromScalar(key), publicKey };
  const sign = async (name, bytes) => {
    const header = Buffer.from(`quorate/revocation/v1/${name}`);
    return Buffer.concat([bytes, await bbs.sign({ ...keys, header, messages: [bytes] })]);
  };
  return {
    head: (time, digest) => sign('head', Buffer.concat([little(1, 1), little(time, 8), digest])),
    order({ account, generation = 0, bar = true, end = now() + 86_400 }) {
      const name = Buffer.from(account);
      const fields = [
        little(name.length, 4),
        name,
        little(generation, 4),
        little(+bar, 1),
        little(end, 8),
      ];
      return sign('order', Buffer.concat([little(1, 1), ...fields]));
    },
  };
}

export const httpOf = ({ issuer }) => issuer.card.url.replace('ws', 'http');

/** The head that a node serves, with its list. */
export async function published(node) {
  const get = async (name) =>
    Buffer.from(await (await fetch(`${httpOf(node)}/revocation/${name}`)).arrayBuffer());
  const head = await get('head');
  const file = await get(head.subarray(9, 41).toString('hex'));
  return { head, file, time: Number(head.readBigUInt64LE(1)), listed: file.length / 32 - 2 };
}

export const stateOf = async ({ issuer }, account) =>
  (await issuer.revocations({ account })).map(({ state }) => state).join();

/** Waits until each node reports that many orders for the account, all of them done. */
export const allDone = (nodes, account, count = 1) =>
  until(async () => {
    const states = await Promise.all(nodes.map((node) => stateOf(node, account)));
    return states.every((each) => each === Array(count).fill('done').join());
  });

export async function revocableCommittee(options = {}) {
  const { nodes, file } = await durableCommittee({ credentials: [card], policy, ...options });
  const request = requester(file);
  return {
    nodes,
    file,
    request,
    async holder(token) {
      const wallet = await newWallet();
      await request(wallet, 'Ada', { token });
      return wallet;
    },
  };
}

/** How a new verifier with default options fares with the wallet. */
export function verdict(file, wallet, type = 'card') {
  return show(new Verifier({ origin, trust: [file] }), wallet, { type }).then(
    () => 'passes',
    ({ code }) => code,
  );
}
