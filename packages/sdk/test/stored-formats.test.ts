// What an earlier release stored must go on working. Never rewrite a fixture: add another.

import { readFileSync } from 'node:fs';

import { memoryRequestStore, memoryStore, Verifier, Wallet } from '@quorate/sdk';
import * as adaptor from '@quorate/sdk/adaptor';
import * as bbsPlus from '@quorate/sdk/bbs-plus';
import { fromHex } from '@quorate/sdk/internal/runtime';
import { swapRecordsOf } from '@quorate/sdk/internal/wallet';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';

import { context, CURVES, digest } from './support/adaptor.js';
import { newWallet, origin, passphrase, setClock } from './support/credentials.js';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));
const json = (name) => JSON.parse(String(fixture(name)));
const bytesOf = (fields) =>
  Object.fromEntries(Object.entries(fields).map(([name, hex]) => [name, fromHex(hex)]));

describe('credentials of version 1', () => {
  const { committee, request, presentation } = json('presentation-v1.json');
  const swap = json('../../../swap/test/fixtures/swap-v1.json');
  const photo = Uint8Array.of(0, 255);

  beforeEach(() => setClock(request.time * 1000));
  afterEach(() => vi.useRealTimers());

  async function expectAnswer(answer) {
    const store = memoryRequestStore();
    await store.add(`${origin} ${request.nonce}`, JSON.stringify(request), Date.now() + 1);
    expect(
      await new Verifier({ origin, trust: [committee], store }).verify(answer, { request }),
    ).toMatchObject({
      attributes: { name: 'Zoë' },
      selfAsserted: { photo },
      pseudonym: presentation.pseudonym,
      also: [{ attributes: { seat: 7 } }],
    });
  }

  async function expectWhole(wallet, swaps) {
    expect((await wallet.credentials()).map(({ attributes }) => attributes)).toEqual([
      { name: 'Zoë', born: '1990-05-17', points: -42, member: true, photo },
      { seat: 7 },
    ]);
    await expectAnswer(await wallet.present(request, { origin }));
    expect(await swapRecordsOf(wallet).read()).toEqual(swaps);
  }

  test('a presentation answers its stored request', () => expectAnswer(presentation));

  test('so does one of version 2, under that version only', async () => {
    const stored = json('presentation-v2.json');
    const store = memoryRequestStore();
    await store.add(
      `${origin} ${stored.request.nonce}`,
      JSON.stringify(stored.request),
      Date.now() + 1,
    );
    const verify = (answer) =>
      new Verifier({ origin, trust: [committee], store }).verify(answer, {
        request: stored.request,
      });
    await expect(verify({ ...stored.presentation, version: 1 })).rejects.toMatchObject({
      code: 'invalid-proof',
    });
    expect(await verify(stored.presentation)).toMatchObject({
      attributes: { name: 'Zoë' },
      also: [{ attributes: { seat: 7 } }],
    });
  });

  test('version 2 is refused for a stored request that does not offer it', async () => {
    const { request, presentation } = json('presentation-v2.json');
    delete request.credentials[0].equal;
    const store = memoryRequestStore();
    await store.add(`${origin} ${request.nonce}`, JSON.stringify(request), Date.now() + 1);
    const verifier = new Verifier({ origin, trust: [committee], store });
    await expect(verifier.verify(presentation, { request })).rejects.toThrow('not offered');
  });

  test('a wallet answers in version 2 only where the request offers it', async () => {
    const wallet = await newWallet();
    await wallet.import(fixture('wallet-v1-backup.txt'), { passphrase: 'for the backup' });
    const verifier = new Verifier({ origin, trust: [committee] });
    for (const version of [1, 2]) {
      const asked = await verifier.createRequest({
        type: 'id-card',
        prove: { born: { max: '2008-12-25' } },
      });
      const [{ equal, ...asReleased }] = asked.credentials;
      expect([asked.version, equal]).toEqual([1, {}]);
      const seen = version === 1 ? { ...asked, credentials: [asReleased] } : asked;
      const answer = await wallet.present(seen, { origin });
      expect(answer.version).toBe(version);
      expect(await verifier.verify(answer, { request: asked })).toMatchObject({ type: 'id-card' });
    }
  });

  test('a wallet presents under the same pseudonym, and holds its swap', async () => {
    const store = memoryStore();
    await store.replace(undefined, new Uint8Array(fixture('wallet-v1.bin')));
    await expectWhole(await Wallet.open({ passphrase, store }), { records: { [swap.id]: swap } });
  });

  test('so does its backup', async () => {
    const wallet = await newWallet();
    await wallet.import(fixture('wallet-v1-backup.txt'), { passphrase: 'for the backup' });
    await expectWhole(wallet, { records: {}, imported: [swap] });
  });
});

test.each(CURVES)('an exchange of version 1 on $curve is finished', async ({ curve, noble }) => {
  const stored = bytesOf(json('adaptor-v1.json')[curve]);
  const { secretKey, publicKey, witness, statement, binding, preSignature } = stored;
  const setting = { publicKey, statement, context };
  const locks = [
    await adaptor.check({ ...setting, binding }),
    await adaptor.check({ ...setting, binding: stored.selfContained }),
    await adaptor.restore({ ...setting, stored: stored.lock }),
    await adaptor.restore({ ...setting, stored: stored.lockWithoutProof, secretKey }),
  ];
  for (const lock of locks) {
    const signature = await adaptor.adapt({ lock, digest, preSignature, witness });
    expect(noble.verify(signature, digest, publicKey, { prehash: false })).toBe(true);
    expect(await adaptor.extract({ lock, preSignature, signature })).toEqual(witness);
  }
  const [lock] = locks;
  expect(await adaptor.preVerify({ lock, digest, preSignature: stored.selfContained })).toBe(true);
});

test.each(Object.entries(json('bbs-plus-v1.json')))('BBS+ in %s verifies', async (suite, hex) => {
  const { publicKey, signature, proof } = bytesOf(hex);
  const messages = [Uint8Array.of(1), Uint8Array.of(2)];
  const disclosed = new Map([[1, messages[1]]]);
  expect(await bbsPlus.verify({ publicKey, signature, messages, suite })).toBe(true);
  expect(await bbsPlus.verifyProof({ publicKey, proof, disclosed, suite })).toBe(true);
});
