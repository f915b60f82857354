import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

import { secp256k1 } from '@noble/curves/secp256k1.js';
import { fromHex, toHex } from '@quorate/sdk/internal/runtime';
import { Transaction } from '@scure/btc-signer';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';

import { vectors } from '../../../test/support/vectors.js';
import { bitcoin, esplora, litecoin, nodeRpc } from '../src/bitcoin.js';
import { addressOf } from '../src/chains/bitcoin/address.js';
import {
  classify,
  digestOf,
  signPayout,
  sizeOf,
  witnessScript,
} from '../src/chains/bitcoin/escrow.js';
import { feeFor } from '../src/chains/bitcoin/fees.js';
import { LruCache } from '../src/chains/lru-cache.js';
import { endpointOf, parseReply, request } from '../src/chains/bitcoin/http.js';
import { BITCOIN, LITECOIN, LITECOIN_NETWORKS } from '../src/chains/bitcoin/networks.js';
import { chainFrom } from '../src/chains/bitcoin/source.js';
import { checkTiming, expectTiming } from '../src/protocol/timing.js';
import { decode } from './support/bitcoin-miner.js';
import { serve } from './support/bitcoin-node.js';

fc.configureGlobal({ seed: 1, numRuns: 500 });

/** Nothing here connects to it. */
const backend = esplora('https://esplora.invalid/api');
const [funder, claimer] = [secp256k1.keygen(), secp256k1.keygen()];
const escrow = {
  funder: funder.publicKey,
  claimer: claimer.publicKey,
  amount: 100_000n,
  locktime: 900_000,
};
const deposit = { id: `${'ab'.repeat(32)}:1`, amount: escrow.amount, depth: 1 };
const withCode = (code) => expect.objectContaining({ code });

const folder = vectors('bip143');
test.skipIf(!folder)("digests are those of BIP 143's examples", () => {
  const examples = JSON.parse(readFileSync(join(folder, 'examples.json'), 'utf8'));
  expect(examples.length).toBeGreaterThan(10);
  for (const { unsignedTx, inputIndex, scriptCode, hashType, amountSats, sigHash } of examples) {
    const digest = digestOf(
      decode(unsignedTx),
      inputIndex,
      fromHex(scriptCode),
      hashType,
      BigInt(amountSats),
    );
    expect(toHex(digest)).toBe(sigHash);
  }
});

test('a reply that is nested too deeply is refused, and so is a ninth Esplora server', () => {
  expect(parseReply('[{"vin":[{"witness":[""]}]}]')).toEqual([{ vin: [{ witness: [''] }] }]);
  expect(() => parseReply(`${'['.repeat(17)}${']'.repeat(17)}`)).toThrow('Expected JSON');
  expect(() => esplora(Array(9).fill('https://esplora.invalid/api'))).toThrow(
    withCode('limit-exceeded'),
  );
});

describe('the escrow', () => {
  test('has a fixed script', () => {
    expect(toHex(witnessScript(escrow))).toBe(
      `21${toHex(escrow.funder)}ad21${toHex(escrow.claimer)}ac736403a0bb0db168`,
    );
  });

  test.each([500_000_000, 0, -1, 1.5, NaN])('refuses the lock time %d', (locktime) => {
    const chain = bitcoin({ network: 'regtest', backend });
    expect(() => chain.digest({ ...escrow, locktime }, deposit)).toThrow(withCode('unsafe-terms'));
  });

  test.each(['claim', 'refund'])('a %s is no larger than its fee assumes', (kind) => {
    const signature = secp256k1.sign(new Uint8Array(32), funder.secretKey);
    const payout = {
      kind,
      deposit,
      signature,
      claimerKey: claimer.secretKey,
      funderKey: funder.secretKey,
    };
    const to = Uint8Array.of(0, 20, ...new Uint8Array(20));
    const { id, raw } = signPayout({ ...escrow, locktime: 499_999_999 }, payout, to, 500n);
    const tx = Transaction.fromRaw(fromHex(raw));
    expect(id).toBe(tx.id);
    expect([0, 1]).toContain(sizeOf(kind, to.length) - tx.vsize);
  });

  test.each([
    [0, 0xfffffffd, 'claim'],
    [899_999, 0, 'claim'],
    [900_000, 0xffffffff, 'claim'],
    [500_000_000, 0, 'claim'],
    [900_000, 0xfffffffe, 'refund'],
    [900_001, 0, 'refund'],
  ])('a spend with lock time %i and sequence %i is a %s', (lockTime, sequence, kind) => {
    expect(classify(escrow, { lockTime, sequence, signature: '300602010102010182' })).toEqual({
      kind,
      signature: kind === 'claim' ? fromHex('3006020101020101') : undefined,
    });
  });
});

describe('addresses', () => {
  const [btc, ltc] = [bitcoin, litecoin].map((create) => create({ network: 'mainnet', backend }));
  const segwit = 'bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4';
  const p2sh = '3J98t1WpEZ73CNmQviecrnyiWrnqRhWNLy';

  test.each([
    ` ${segwit}\r\n`,
    segwit.toUpperCase(),
    segwit.replace(/.{4}/g, '$& '),
    `bitcoin:${segwit}`,
    `bitcoin:${segwit}?label=Savings`,
    `bitcoin://${segwit}/?amount=0.1&message=For a rainy day&lightning=lnbc${'q'.repeat(600)}`,
    `bitcoin:${segwit}?label=req-x`.toUpperCase(),
  ])('reads %j', (pasted) => expect(btc.checkAddress(pasted)).toBe(segwit));

  test.each([
    p2sh,
    '1BvBMSEYstWetqTFn5Au4m4GFg7xJaNVN2',
    'bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqzk5jj0',
  ])('%s is of Bitcoin and not of Litecoin', (address) => {
    expect(btc.checkAddress(address)).toBe(address);
    expect(() => ltc.checkAddress(address)).toThrow(withCode('invalid-argument'));
  });

  test.each([
    'tb1qw508d6qejxtdg4y5r3zarvary0c5xw7kxpjzsx',
    segwit.replace('t4', 't5'),
    'bc1pfeessrawgf',
    `bitcoin:${segwit}?label=${'x'.repeat(9000)}`,
    '',
    undefined,
  ])('refuses %j', (address) =>
    expect(() => btc.checkAddress(address)).toThrow(withCode('invalid-argument')),
  );

  test('reads a link of Litecoin', () => {
    const address = addressOf(
      Uint8Array.of(0, 20, ...new Uint8Array(20)),
      LITECOIN_NETWORKS.mainnet,
    );
    expect(ltc.checkAddress(`litecoin:${address}?message=x`)).toBe(address);
  });

  test.each([
    [`litecoin:${segwit}`, btc, /another chain/],
    [`ethereum:0x${'ab'.repeat(20)}@1`, btc, /another chain/],
    [`bitcoin:${segwit}?label=x&req-expires=1`, btc, /requires req-expires/],
    [`BITCOIN:${segwit}?%52EQ-POP=1`, btc, /requires REQ-POP/],
    ['bitcoin:?lno=lno1qq', btc, /no on-chain address/],
    [`ltcmweb1${'q'.repeat(113)}`, ltc, /MWEB/],
    [`litecoin:tmweb1${'q'.repeat(113)}?label=x`, ltc, /MWEB/],
  ])('says why it refuses %s', (pasted, chain, cause) => {
    expect(() => chain.checkAddress(pasted)).toThrow(withCode('invalid-argument'));
    expect(() => chain.checkAddress(pasted)).toThrow(cause);
  });
});

describe('options', () => {
  test.each([
    () => bitcoin({ network: 'toString', backend }),
    () => litecoin({ network: 'signet', backend }),
    () => bitcoin({ network: 'signet', backend: 'https://esplora.invalid' }),
    () => bitcoin({ network: 'signet', backend, confirmations: 0 }),
    () => bitcoin({ network: 'signet', backend, maxTipAge: '60' }),
    () => bitcoin({ network: 'signet', backend, confirmation: 6 }),
    () => esplora([]),
    () => esplora('esplora.invalid'),
    () => nodeRpc('https://node.invalid', { user: 'u' }),
    () => nodeRpc('https://node.invalid', { user: 'u', password: 'p', cookieFile: '.cookie' }),
    () => nodeRpc('https://node.invalid', { cookieFile: '' }),
    () => nodeRpc('http://user:123/secret@node.invalid:8332'),
    () => nodeRpc('http://user:p@ss/word@node.invalid:8332'),
    () => esplora('https://user:?secret@esplora.invalid/api'),
  ])('%s is refused', (create) => expect(create).toThrow(withCode('invalid-argument')));

  test('a source builds the same chain again, and holds no password', () => {
    const chain = litecoin({
      network: 'mainnet',
      backend: esplora(' https://u:secret@esplora.invalid/api '),
    });
    expect(chain).toMatchObject({ id: 'litecoin:mainnet', mainnet: true });
    expect(chain.source).toEqual({
      kind: 'litecoin',
      network: 'mainnet',
      backend: { kind: 'esplora', urls: ['https://esplora.invalid/api'] },
      confirmations: 24,
      maxTipAge: 3600,
    });
    expect(chainFrom(chain.source).source).toEqual(chain.source);
    expect(() => chainFrom({ kind: 'bitcoin' })).toThrow(withCode('malformed'));
  });

  test('a saved source keeps its depth, and may have an @ in its query', () => {
    const saved = { kind: 'node', url: 'https://node.invalid/?key=a@b' };
    const chain = chainFrom({
      kind: 'litecoin',
      network: 'mainnet',
      backend: saved,
      confirmations: 12,
    });
    expect(chain.confirmations).toBe(12);
    expect(chain.source.backend.url).toBe('https://node.invalid/?key=a%40b');
  });

  test('a saved cookie file is used only on this machine, and gives way to a password', () => {
    const cookieFile = resolve('.cookie');
    const saved = { kind: 'node', url: 'http://127.0.0.1:1/', cookieFile };
    const { source } = bitcoin({
      network: 'signet',
      backend: nodeRpc(saved.url, { cookieFile: '.cookie' }),
    });
    expect(chainFrom(source).source.backend).toEqual(saved);
    for (const chain of [
      chainFrom(source, 'http://u:p@127.0.0.1:1'),
      chainFrom(source, 'http://node.invalid'),
      chainFrom({ ...source, backend: { ...saved, url: 'http://127.0.0.1.invalid' } }),
    ])
      expect(chain.source.backend).not.toHaveProperty('cookieFile');
  });

  test('Litecoin is final well beyond 13 blocks, within the default deadlines', () => {
    const [btc, ltc] = [bitcoin, litecoin].map((create) => create({ network: 'mainnet', backend }));
    expect(ltc.confirmations).toBeGreaterThan(1.5 * 13);
    expect(() => checkTiming(expectTiming(), btc, ltc)).not.toThrow();
    expect(() => checkTiming(expectTiming(), ltc, btc)).not.toThrow();
  });
});

describe('fees', () => {
  const fees = {
    estimates: [
      [2, 40],
      [6, 20],
      [12, 10],
    ],
    minimum: 0,
  };
  const fee = (changes) =>
    feeFor(BITCOIN, { amount: 1_000_000n, size: 100, fees, blocksLeft: Infinity, ...changes });

  test('rise as the deadline nears', () => {
    expect([Infinity, 100, 20, 5, -1].map((blocksLeft) => fee({ blocksLeft }))).toEqual([
      1000n,
      2000n,
      5000n,
      8000n,
      8000n,
    ]);
  });

  test("respect the mempool's minimum and the floor", () => {
    expect(fee({ fees: { ...fees, minimum: 15 } })).toBe(1500n);
    expect(fee({ fees: { estimates: [[2, NaN]], minimum: 0 } })).toBe(200n);
  });

  test('start higher on Litecoin, where a replacement may not spread', () => {
    const situation = { amount: 1_000_000n, size: 100, fees, blocksLeft: Infinity };
    expect(feeFor(LITECOIN, situation)).toBe(2n * feeFor(BITCOIN, situation));
  });

  test('rise with waiting, within bounds', () => {
    expect(fee({ previous: { fee: 1000n, waited: 5 } })).toBe(1000n);
    expect(fee({ previous: { fee: 1000n, waited: 6 } })).toBe(1250n);
    expect(fee({ previous: { fee: 10_000n, waited: 600 } })).toBe(10_000n);
    expect(fee({ previous: { fee: 10_000n, waited: 1 }, blocksLeft: 3 })).toBe(20_000n);
    expect(fee({ previous: { fee: 150_000n, waited: 1 }, blocksLeft: 3 })).toBe(200_000n);
    expect(fee({ previous: { fee: 200_000n, waited: 9 }, blocksLeft: -9 })).toBe(200_000n);
    const small = { amount: 300_000n, blocksLeft: 3 };
    expect(fee({ ...small, previous: { fee: 100_000n, waited: 1 } })).toBe(150_000n);
  });

  test('rise much further at the deadline when there are no estimates', () => {
    const blind = { fees: { estimates: [], minimum: 0 }, isGuess: true, blocksLeft: 3 };
    expect(fee({ ...blind, previous: { fee: 10_000n, waited: 1 } })).toBe(20_000n);
    expect(fee({ ...blind, previous: { fee: 100_000n, waited: 1 } })).toBe(100_000n);
  });

  test('outbid a rival, unless that takes over half of the coins', () => {
    expect(fee({ outbid: true, pendingFee: 50_000n })).toBe(75_000n);
    expect(fee({ outbid: true, pendingFee: 600_000n })).toBe(1000n);
  });

  test('never leave dust, and a replacement pays for its own relay', () => {
    const step = fc.record({
      rate: fc.double({ min: 0, max: 1e6 }),
      blocksLeft: fc.integer({ min: -5, max: 200 }),
      waited: fc.nat(8),
      pendingFee: fc.option(fc.bigUintN(20), { nil: undefined }),
      outbid: fc.boolean(),
    });
    const coins = fc.constantFrom(BITCOIN, LITECOIN);
    const property = fc.property(coins, fc.bigUintN(24), fc.array(step), (coin, extra, steps) => {
      const [amount, size] = [coin.leastDeposit + extra, 152];
      let last = 0n;
      for (const { rate, waited, ...rest } of steps) {
        const previous = last ? { fee: last, waited } : undefined;
        const next = feeFor(coin, {
          amount,
          size,
          fees: { estimates: [[2, rate]], minimum: 0 },
          previous,
          ...rest,
        });
        expect(amount - next).toBeGreaterThanOrEqual(coin.dust);
        if (!previous || next !== last)
          expect(next - last).toBeGreaterThanOrEqual(size * coin.leastRate);
        last = next;
      }
    });
    fc.assert(property);
  });

  test('are at most a tenth of the least amount', async () => {
    const minimumAt = (rate) => {
      const connect = () => ({ fees: async () => ({ estimates: [[2, rate]], minimum: 0 }) });
      return bitcoin({ network: 'regtest', backend: { connect } }).minimum();
    };
    expect([await minimumAt(1), await minimumAt(100)]).toEqual([10_000n, 152_000n]);
  });
});

test('a request to a silent server ends', async () => {
  const server = await serve(() => new Promise(() => {}));
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const outcome = request(endpointOf(server.url), { limit: 1 }).catch((error) => error);
  vi.advanceTimersByTime(15_000);
  vi.useRealTimers();
  expect(await outcome).toMatchObject({
    code: 'chain-failed',
    message: expect.stringMatching(/in time/),
  });
  await server.close();
});

test('the cache forgets what was used longest ago, and weighs a key once', () => {
  const cache = new LruCache(5);
  for (const key of ['a', 'b', 'b']) cache.set(key, key + key, 2);
  cache.get('a');
  cache.set('c', 'cc', 2);
  expect(['a', 'b', 'c'].map((key) => cache.get(key))).toEqual(['aa', undefined, 'cc']);
});
