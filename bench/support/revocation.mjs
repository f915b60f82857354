// A revocable card, and heads for lists of any length. Ordering each handle would take hours, so
// the heads are signed with the whole key, as t operators together could.

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { Issuer } from '@quorate/issuer';
import * as bbs from '@quorate/sdk/bbs';

import { openStore } from '../../packages/issuer/dist/store/store.js';
import { backends } from './backends.mjs';
import { definition } from './id-card.mjs';
import { holderOf } from './presentation.mjs';

const { Fr } = bls12_381.fields;
const policy = { signIn: ({ token }) => ({ account: token }), decide: () => true };

async function shareIn(storage) {
  const store = await openStore(storage);
  const secret = await store.share((await store.summary()).head.digest);
  await store.close();
  return Fr.fromBytes(secret.subarray(1, 33));
}

async function revocableCard(folder) {
  const storages = [1, 2].map((k) => ({
    database: join(folder, `${k}.db`),
    backup: join(folder, `${k}.backup`),
    secret: randomBytes(32).toString('hex'),
  }));
  const nodes = await Promise.all(
    storages.map((storage) => Issuer.listen({ policy, storage, threads: 0 })),
  );
  const terms = { threshold: 2, issuers: nodes.map(({ card }) => card), credentials: [definition] };
  const [file] = await Promise.all(nodes.map((node) => node.generateKeys(terms)));
  const card = await holderOf(file);
  await Promise.all(nodes.map((node) => node.close()));
  const [first, second] = await Promise.all(storages.map(shareIn));
  return { card, secretKey: Fr.toBytes(Fr.sub(Fr.add(first, first), second)) };
}

/** `publish(listed)` gives the `revocation` option of a verifier that is to get a list of that many. */
export async function prepareRevocation() {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-bench-'));
  const { card, secretKey } = await revocableCard(folder).finally(() =>
    rmSync(folder, { recursive: true }),
  );
  const issuer = await backends.WebAssembly.issuer();
  const files = new Map();
  const server = createServer(({ url }, response) => response.end(files.get(url))).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');

  async function publish(listed) {
    const handles = Array.from({ length: listed }, () =>
      Buffer.concat([Buffer.of(0), randomBytes(31)]),
    );
    const start = performance.now();
    const { file, digest } = issuer.call('listBuild', handles);
    const buildMs = performance.now() - start;
    const head = Buffer.concat([Buffer.of(1), Buffer.alloc(8), digest]);
    head.writeBigUInt64LE(BigInt(Math.floor(Date.now() / 1000)), 1);
    const signature = await bbs.sign({
      secretKey,
      publicKey: Buffer.from(card.file.keys.bbs.publicKey, 'hex'),
      header: Buffer.from('quorate/revocation/v1/head'),
      messages: [head],
    });
    files.set(`/${listed}/revocation/head`, Buffer.concat([head, signature]));
    files.set(`/${listed}/revocation/${Buffer.from(digest).toString('hex')}`, file);
    return {
      revocation: { urls: [`http://127.0.0.1:${server.address().port}/${listed}`] },
      buildMs,
    };
  }
  return { card, publish };
}
