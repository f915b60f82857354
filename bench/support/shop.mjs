// The built wallet app and the example shop on loopback, and a stored wallet that has a card for it.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { startLocalCommittee } from '@quorate/issuer';
import { Committee, memoryStore, Wallet } from '@quorate/sdk';
import express from 'express';

import { createShop } from '../../apps/shop/server.js';
import { writeWallet } from '../../packages/issuer/dist/cli/wallet/site.js';
import { idCard, residentPass } from '../../scripts/demo/id-card.mjs';
import { listenOnLoopback } from '../../scripts/demo/loopback.mjs';

const policy = { signIn: ({ token }) => ({ account: token }), decide: () => true };
const attributes = { name: 'Ada', country: 'Portugal', birthDate: '1990-05-17', nickname: 'ada' };

export async function startShop(passphrase) {
  const credentials = [idCard, residentPass];
  const local = await startLocalCommittee({ threshold: 2, size: 3, credentials, policy });
  const store = memoryStore();
  const holder = await Wallet.open({ passphrase, store });
  const committee = await Committee.connect(local.file);
  await holder.request({ committee, type: idCard.type, attributes, token: 'ada' });
  committee.close();

  const folder = mkdtempSync(join(tmpdir(), 'quorate-bench-'));
  await writeWallet(folder, local.file);
  const wallet = await listenOnLoopback('localhost', 0);
  const shop = await listenOnLoopback('127.0.0.1', 0);
  wallet.serve(express().use(express.static(folder)));
  const site = createShop({ origin: shop.origin, wallet: wallet.url, trust: [local.file] });
  shop.serve(site);
  await site.refresh();
  return {
    walletUrl: wallet.url,
    shopUrl: shop.url,
    stored: [...(await store.read())],
    async close() {
      await Promise.all([wallet, shop, local].map((each) => each.close()));
      rmSync(folder, { recursive: true });
    },
  };
}
