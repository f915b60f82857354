// Wallets with a revocable card, and a site that asks for it.

import { createHash } from 'node:crypto';

import { Committee, defineCredential, memoryStore, Verifier, Wallet } from '@quorate/sdk';
import { expect } from 'vitest';

import { openBackup } from '../../../packages/sdk/src/vault/vault.js';
import { vaultModule } from '../../../packages/sdk/src/wasm/vault.js';

export const CARD = defineCredential({ type: 'staff', attributes: { team: 'string' } });
const origin = 'https://site.example';
const passphrase = 'correct horse';

// Each point of a crash opens wallets, and Argon2 would take most of its time.
vaultModule.call = async (_, ...args) =>
  new Uint8Array(createHash('sha256').update(args.join()).digest());

export const newVerifier = (file) => new Verifier({ origin, trust: [file] });
export const ask = (verifier) => verifier.createRequest({ type: CARD, disclose: ['team'] });

/** A new wallet with a card for the account, and the card's handle. */
export async function newHolder(file, account) {
  const wallet = await Wallet.open({ passphrase, store: memoryStore() });
  const committee = await Committee.connect(file);
  await wallet
    .request({ committee, type: CARD, attributes: { team: account }, token: account })
    .finally(() => committee.close());
  const backup = await wallet.export();
  const [{ handle }] = (await openBackup(backup, passphrase)).credentials;
  return { account, wallet, backup, handle: Buffer.from(handle, 'base64url') };
}

export async function expectAccepted(verifier, { wallet, account }) {
  const request = await ask(verifier);
  const presentation = await wallet.present(request, { origin });
  expect((await verifier.verify(presentation, { request })).attributes).toEqual({ team: account });
}

/** `earlier` is a request from before the order, with whose list the wallet can still make a proof. */
export async function expectRefused(verifier, { backup }, earlier) {
  // A copy, since a wallet that has found its card listed never tries it again.
  const { wallet } = await Wallet.restore(backup, { passphrase, store: memoryStore() });
  const request = await ask(verifier);
  const { credentials, lists } = earlier;
  const stale = await wallet.present({ ...request, credentials, lists }, { origin });
  await expect(verifier.verify(stale, { request })).rejects.toMatchObject({
    code: 'invalid-proof',
  });
  await expect(wallet.present(await ask(verifier), { origin })).rejects.toMatchObject({
    code: 'revoked',
  });
}
