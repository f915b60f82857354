// What a bar and a reset mean for wallets, on a local committee.

import { memoryStore, Verifier, Wallet } from '@quorate/sdk';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';

import {
  answer,
  newWallet,
  openVault,
  origin,
  passphrase,
  refusal,
  show,
  startIssuers,
} from '../../sdk/test/support/credentials.js';
import { startLocalCommittee } from '../src/index.js';
import { card, policy } from './support/accounts.js';

const plus = { type: 'plus', scheme: 'bbs-plus', attributes: { age: 'integer' } } as const;
const plain = { type: 'plain', revocable: false, attributes: {} } as const;
const VALUES = { card: { name: 'Ada' }, plus: { age: 30 }, plain: {} };

let local;
beforeAll(async () => {
  const quotas = { types: { card: { limit: 1 }, plain: { limit: 1 } } };
  local = await startIssuers([card, plus, plain], { policy, quotas });
});
afterAll(() => local?.close());

const request = (wallet, token, type = 'card', options = {}) =>
  wallet.request({ committee: local.committee, type, attributes: VALUES[type], token, ...options });

async function holder(token, types = ['card'], store = memoryStore()) {
  const wallet = await newWallet(store);
  for (const type of types) await request(wallet, token, type);
  return wallet;
}

async function order(kind, account, options?) {
  await local[kind](account, options);
  await local.verifier.refresh();
}

const signIn = (wallet, type = 'card') => show(local.verifier, wallet, { type, pseudonym: true });

test('a type is revocable under a sign-in, unless it says otherwise', async () => {
  const bits = local.file.credentials.map(({ type, revocable }) => [type, revocable]);
  expect(bits).toEqual([
    ['card', true],
    ['plain', undefined],
    ['plus', true],
  ]);
  const wallet = await holder('bits', ['card', 'plain']);
  expect((await signIn(wallet)).onePerAccount).toBe(true);
  expect((await signIn(wallet, 'plain')).onePerAccount).toBe(false);
  const { version, lists } = await local.verifier.createRequest({ type: plain });
  expect([version, lists]).toEqual([1, undefined]);
  await refusal(
    local.verifier.createRequest({ type: { ...card, revocable: false } }),
    'unknown-type',
  );
});

test('without a sign-in no type is revocable, and none can be made so', async () => {
  const open = await startIssuers([card]);
  onTestFinished(() => open.close());
  expect(open.file.credentials[0].revocable).toBeUndefined();
  expect((await refusal(open.revoke('ada'), 'invalid-argument')).message).toMatch(
    /No type .* is revocable/,
  );
  const credentials = [{ ...card, revocable: true }];
  const starting = startLocalCommittee({ threshold: 2, size: 2, credentials });
  expect((await refusal(starting, 'invalid-argument')).message).toMatch(/policy with signIn/);
});

describe('a bar', () => {
  test("ends the account's revocable cards of every type, and nobody else's", async () => {
    const [eve, bob] = [
      await holder('eve', ['card', 'plus', 'plain']),
      await holder('bob', ['plus']),
    ];
    await order('revoke', 'eve');
    await refusal(signIn(eve), 'revoked');
    expect((await eve.credentials()).map(({ revoked }) => revoked)).toEqual([
      true,
      true,
      undefined,
    ]);
    await refusal(signIn(eve, 'plus'), 'revoked');
    await refusal(show(local.verifier, eve, { type: plain, also: [{ type: card }] }), 'revoked');
    await signIn(eve, 'plain');
    await show(local.verifier, bob, { type: plus, prove: { age: { min: 18 } } });

    for (const wallet of [eve, await newWallet()]) {
      for (const type of Object.keys(VALUES)) {
        const { message } = await refusal(request(wallet, 'eve', type), 'refused');
        expect(message).toMatch(/has been revoked/);
      }
    }
    expect((await refusal(local.reset('eve'), 'invalid-argument')).message).toMatch(/--lift/);
    await order('reset', 'eve', { lift: true });
    await signIn(await holder('eve'));
  });

  test('holds against a wallet that answers from an older list, or from none', async () => {
    const wallet = await holder('cheat');
    const before = await local.verifier.createRequest({ type: card });
    await order('revoke', 'cheat');
    const request = await local.verifier.createRequest({ type: card });
    const { nonce, time } = request;
    const bare = (more) => ({
      version: 1,
      credentials: [{ type: 'card', committees: [local.key], ...more }],
    });
    // Without a list, in each version of the presentation.
    for (const seen of [before, bare(), bare({ equal: {} })]) {
      const presentation = await wallet.present({ ...seen, nonce, time }, { origin });
      await refusal(local.verifier.verify(presentation, { request }), 'invalid-proof');
    }
  });

  test('does not let a holder swap the handle', async () => {
    const [store, other] = [memoryStore(), memoryStore()];
    const wallet = await holder('swap', ['card'], store);
    await holder('friend', ['card'], other);
    await order('revoke', 'swap');
    const [{ handle }] = (await (await openVault(other)).read()).credentials;
    await (
      await openVault(store)
    ).update((state) => ({
      ...state,
      credentials: state.credentials.map((each) => ({ ...each, handle })),
    }));
    await refusal(signIn(wallet), 'damaged');
  });

  test('is passed over only by a verifier that says so, until the wallet has seen the list', async () => {
    const wallet = await holder('lax');
    await order('revoke', 'lax');
    const lax = new Verifier({ origin, trust: [local.file], revocation: false });
    expect((await show(lax, wallet, { type: card })).onePerAccount).toBe(false);
    await refusal(
      wallet.preview(await local.verifier.createRequest({ type: card }), { origin }),
      'revoked',
    );
    await refusal(show(lax, wallet, { type: card }), 'revoked');
  });
});

describe('a reset, under a quota of 1', () => {
  test('gives a new wallet a card at once, under new pseudonyms, and ends the old one', async () => {
    const lost = await holder('lost', ['card', 'plain']);
    const before = await signIn(lost);
    const fresh = await newWallet();
    expect((await refusal(request(fresh, 'lost', 'plus'), 'refused')).message).toMatch(
      /reset the account/,
    );
    await order('reset', 'lost');
    await request(fresh, 'lost');
    expect((await signIn(fresh)).pseudonym).not.toBe(before.pseudonym);
    await refusal(signIn(lost), 'revoked');
    // The old phone's certificate is for the old generation, and the new one is taken.
    await refusal(request(lost, 'lost', 'plus'), 'refused');
    expect((await refusal(request(fresh, 'lost'), 'refused')).message).toMatch(/quota/);
    // That card is still valid, so its charge still counts.
    expect((await refusal(request(fresh, 'lost', 'plain'), 'refused')).message).toMatch(/quota/);
  });

  test('lets a restored backup renew, under its old pseudonyms and with its tickets spent', async () => {
    const lost = await holder('restored');
    const ticket = {
      scope: 'a',
      limit: 1,
      from: new Date(0.999 * Date.now()),
      until: new Date(Date.now() + 1e7),
    };
    const [before, backup] = [await signIn(lost), await lost.export()];
    await show(local.verifier, lost, { type: card, ticket });
    await order('reset', 'restored');
    const { wallet } = await Wallet.restore(backup, { passphrase, store: memoryStore() });
    const [{ id }] = await wallet.credentials();
    await wallet.renew(id, { token: 'restored' });
    expect(await wallet.credentials()).toEqual([expect.not.objectContaining({ revoked: true })]);
    expect((await signIn(wallet)).pseudonym).toBe(before.pseudonym);
    await refusal(signIn(lost), 'revoked');
    await refusal(
      show(local.verifier, wallet, { type: card, ticket }, { allowRepeat: true }),
      'replayed',
    );
  });

  test('leaves a wallet that holds both generations to show the new one, also with strong blindness', async () => {
    const wallet = await holder('both');
    await order('reset', 'both');
    const { id } = await request(wallet, 'both', 'card', { hideSignature: true });
    const [old] = await wallet.credentials();
    await refusal(
      show(local.verifier, wallet, { type: card }, { credentials: [old.id] }),
      'revoked',
    );
    const { credentials } = await wallet.preview(
      await local.verifier.createRequest({ type: card }),
      { origin },
    );
    expect(credentials[0].id).toBe(id);
  });
});

test('a presentation holds neither the handle nor anything of an earlier one', async () => {
  const store = memoryStore();
  const wallet = await holder('private', ['card'], store);
  const [{ handle }] = (await (await openVault(store)).read()).credentials;
  const [first, second] = await Promise.all(
    [0, 1].map(async () => {
      const { presentation } = await answer(local.verifier, wallet, { type: card });
      return Buffer.from(presentation.proof, 'base64url');
    }),
  );
  expect(first.includes(Buffer.from(handle, 'base64url'))).toBe(false);
  for (let at = 0; at + 24 <= first.length; at++)
    expect(second.includes(first.subarray(at, at + 24))).toBe(false);
});

test('an account must be text that a sign-in could give, and an order takes t issuers', async () => {
  for (const account of ['', 'a'.repeat(1025), '\ud800', 7])
    await refusal(local.revoke(account), 'invalid-argument');
  await refusal(local.revoke('ada', { lift: true }), 'invalid-argument');
  await order('revoke', `\0${'€'.repeat(1023)}`);
  await local.stop(3);
  await order('revoke', 'with two');
  await local.stop(2);
  await refusal(local.revoke('with one'), 'no-quorum');
});
