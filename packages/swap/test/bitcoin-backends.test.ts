// Back ends that differ from the plain ones: other page sizes, other logins, and pruned blocks.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { describe, expect, onTestFinished, test } from 'vitest';

import { litecoin, nodeRpc } from '../src/bitcoin.js';
import { chainFrom } from '../src/chains/bitcoin/source.js';
import { AMOUNT, failed, useDeals } from './support/bitcoin-deals.js';
import { credentials, loginFor, serve } from './support/bitcoin-node.js';
import { findLitecoin, startLitecoinWith } from './support/bitcoin.js';

const WHITELIST = [
  loginFor('limited'),
  '-rpcwhitelistdefault=0',
  '-rpcwhitelist=limited:getblockhash,getmempoolinfo,estimatesmartfee',
];
const chainOn = (...parameters) =>
  litecoin({ network: 'regtest', backend: nodeRpc(...parameters) });
const queryFor = (escrow) => ({ escrow, holder: 'funder', except: undefined });
const count = (log, method) => log.join().split(`"${method}"`).length - 1;

describe.skipIf(!findLitecoin())('litecoind', () => {
  let node;
  const { proxyTo, agree, funded } = useDeals(
    async () => (node = await startLitecoinWith(WHITELIST)),
  );

  describe.each([
    { page: 10, isMixed: false },
    { page: 3, isMixed: false },
    { page: 10, isMixed: true },
  ])('Esplora with pages of $page, mixed: $isMixed', (traits) => {
    const spam = (address) =>
      Promise.all(Array.from({ length: 11 }, () => node.pay(address, 6000n)));

    test('shows a deposit and its claim under spam, and then takes one request', async () => {
      Object.assign(node.esploraTraits, traits);
      const { url, log } = await proxyTo(node.esploraUrl);
      const connect = () => node.connect({ url, esplora: true });
      const chain = await connect();
      const { escrow, address, send, expectRevealed } = await funded(chain);
      await spam(address);
      await node.mine();
      expect((await (await connect()).deposits(escrow)).found).toMatchObject([{ amount: AMOUNT }]);
      await send('claim');
      await spam(address);
      await expectRevealed();
      await node.mine();
      await expectRevealed();
      await chain.tip();
      log.length = 0;
      await expectRevealed();
      expect(log).toEqual([`/address/${address}/txs`]);
    });
  });

  describe('Esplora', () => {
    test('that cannot turn pages is not taken to have shown all', async () => {
      Object.assign(node.esploraTraits, { page: 10, isMixed: true });
      const { escrow, address } = await funded(node.chain);
      await Promise.all(Array.from({ length: 10 }, () => node.pay(address, 6000n)));
      await node.mine();
      const { url } = await proxyTo(node.esploraUrl, async (path) => {
        const response = await fetch(node.esploraUrl + path.replace(/\?.*/, ''));
        return { status: response.status, body: await response.text() };
      });
      await expect(
        (await node.connect({ url, esplora: true })).deposits(escrow),
      ).rejects.toMatchObject(failed(/whole history/));
    });

    test.each([200, 400])(
      'tells whether an escrow holds coins, if /utxo answers %i',
      async (status) => {
        const { escrow } = await funded(node.chain);
        const { url, log } = await proxyTo(node.esploraUrl, (path, forward) =>
          status === 400 && path.endsWith('/utxo') ? { status } : forward(),
        );
        const chain = await node.connect({ url, esplora: true });
        expect(await chain.holdsCoins([queryFor(escrow)])).toEqual([true]);
        if (status === 200)
          expect(log.filter((path) => path !== '/block-height/0')).toHaveLength(1);
      },
    );
  });

  describe('logins', () => {
    test('a cookie file serves, also when the chain is built again', async () => {
      const { source } = chainOn(node.nodeUrl, { cookieFile: node.cookieFile });
      expect(await chainFrom(source).tip()).toEqual(await node.chain.tip());
    });

    test('a cookie is read anew each time, and no other file is sent', async () => {
      const folder = mkdtempSync(join(tmpdir(), 'quorate-cookie-'));
      const logins = [];
      const server = await serve(({ headers }) => {
        logins.push(atob(headers.authorization.replace('Basic ', '')));
        return { status: 401 };
      });
      onTestFinished(async () => {
        rmSync(folder, { recursive: true });
        await server.close();
      });
      const cookieFile = join(folder, '.cookie');
      const chain = chainOn(server.url, { cookieFile });
      await expect(chain.tip()).rejects.toMatchObject(failed(/cannot be read \(ENOENT\)/));
      const cookies = ['a', 'b'].map((digit) => `__cookie__:${digit.repeat(64)}`);
      for (const cookie of cookies) {
        writeFileSync(cookieFile, cookie);
        await expect(chain.tip()).rejects.toMatchObject(failed(/cookie file is its own/));
      }
      writeFileSync(cookieFile, 'user:password');
      await expect(chain.tip()).rejects.toMatchObject(failed(/not a node's cookie file/));
      expect(logins).toEqual(cookies);
    });

    test('a whitelist needs no method of btcd, and what it lacks is named', async () => {
      const chain = chainOn(node.nodeUrl, { ...credentials, user: 'limited' });
      expect(await chain.minimum()).toBeGreaterThan(0n);
      await expect(chain.tip()).rejects.toMatchObject(failed(/forbids getblockchaininfo\. Check/));
    });
  });

  test("a tip's header is read once, and again if that failed", async () => {
    let isDown = true;
    const { url, log } = await proxyTo(node.url, (what, forward) =>
      isDown && what.includes('getblockheader') ? { status: 503 } : forward(),
    );
    const chain = await node.connect({ url });
    await expect(chain.tip()).rejects.toMatchObject(failed(/answered 503/));
    isDown = false;
    const [{ ticks }] = await Promise.all([chain.tip(), chain.tip()]);
    expect([await chain.tip(), count(log, 'getblockheader')]).toEqual([{ ticks, stale: false }, 2]);
    await node.mine();
    expect([(await chain.tip()).ticks, count(log, 'getblockheader')]).toEqual([ticks + 1, 3]);
  });

  describe('old escrows', () => {
    test('are scanned for together and once, and then followed in new blocks', async () => {
      const { escrow, address } = await agree(node.chain);
      await node.mine(10);
      const queries = Array.from({ length: 200 }, (_, k) =>
        queryFor({ ...escrow, locktime: escrow.locktime + k }),
      );
      const { url, log } = await proxyTo(node.url);
      const chain = await node.connect({ url });
      expect(await chain.holdsCoins(queries)).not.toContain(true);
      await node.pay(address, AMOUNT);
      await node.mine(2);
      expect((await chain.holdsCoins(queries)).lastIndexOf(true)).toBe(0);
      expect([count(log, 'scantxoutset'), count(log, 'getblock')]).toEqual([1, 2]);
    });

    test('are read without the blocks since, unless those hide a spend', async () => {
      const [late, claimed] = [await agree(node.chain, 2), await funded(node.chain, 2)];
      await node.mine(200);
      await node.pay(late.address, AMOUNT);
      await claimed.send('claim');
      await node.mine(200);
      const { url, log } = await proxyTo(node.url);
      const chain = await node.connect({ url });
      expect((await chain.deposits(late.escrow)).found).toMatchObject([
        { amount: AMOUNT, depth: 200 },
      ]);
      expect(count(log, 'getblock')).toBeLessThan(110);
      expect((await chain.deposits(claimed.escrow)).found).toMatchObject([
        { spend: { kind: 'claim', depth: 200 } },
      ]);
    });
  });

  // test/outside has a node really prune, which takes a minute.
  describe('a node that hides its old blocks', () => {
    async function prunable(meddle = (_, answer) => answer) {
      let firstKept = 0;
      const { url } = await proxyTo(node.url, async (body, forward) => {
        const answers = JSON.parse((await forward()).body).map((answer, k) => {
          const { method } = JSON.parse(body)[k];
          if (method === 'getblockchaininfo') answer.result.pruneheight = firstKept;
          if (method !== 'getblock' || answer.result.height >= firstKept)
            return meddle(method, answer);
          return {
            id: answer.id,
            error: { code: -1, message: 'Block not available (pruned data)' },
          };
        });
        return { body: JSON.stringify(answers) };
      });
      return {
        connect: () => node.connect({ url }),
        prune: async () => void (firstKept = (await node.chain.tip()).ticks + 1),
      };
    }

    test.each(['claim', 'refund'])('shows a deposit, and then its %s', async (kind) => {
      const { connect, prune } = await prunable();
      const { escrow, send } = await funded(node.chain, 2);
      await prune();
      await node.mine(2);
      const expectSame = async () =>
        expect((await (await connect()).deposits(escrow)).found).toMatchObject([
          { ...(await node.chain.deposits(escrow)).found[0], depth: expect.any(Number) },
        ]);
      expect(await (await connect()).deposits(escrow)).toEqual(await node.chain.deposits(escrow));
      await send(kind);
      await expectSame();
      await node.mine();
      await expectSame();
    });

    test('does not take a spent deposit of another amount for the agreed one', async () => {
      const { connect, prune } = await prunable();
      const { escrow, send } = await funded(node.chain);
      await prune();
      const { fee } = await send('claim');
      await node.mine();
      const deposits = await (await connect()).deposits({ ...escrow, amount: 2n * AMOUNT });
      expect(deposits.found[0].amount).toBe(AMOUNT - BigInt(fee));
    });

    test('says that it cannot know a pruned spend, unless the payout is ours', async () => {
      const { connect, prune } = await prunable();
      const running = await connect();
      const { escrow, send } = await funded(running, 2);
      const claim = await send('claim');
      await node.mine();
      await prune();
      await node.mine();
      for (const chain of [running, await connect()]) {
        const deposits = await chain.deposits(escrow, [{ id: '0x01', raw: '0x02' }]);
        expect(deposits.found).toHaveLength(0);
        expect(deposits.gap).toMatchObject(failed(/pruned.*claimed or refunded/));
        const known = await chain.deposits(escrow, [claim]);
        expect(known.found).toMatchObject([{ amount: AMOUNT, spend: { kind: 'claim', depth: 2 } }]);
        expect(known.gap).toBeUndefined();
      }
    });

    test('shows a deposit again once a reorg has undone its spend', async () => {
      const { connect, prune } = await prunable();
      const { escrow, send } = await funded(node.chain);
      await prune();
      await send('claim');
      await node.mine();
      const chain = await connect();
      expect((await chain.deposits(escrow)).found[0].spend.depth).toBe(1);
      await node.reorg(1, { keepTransactions: false });
      expect((await chain.deposits(escrow)).found).toMatchObject([
        { amount: AMOUNT, spend: undefined },
      ]);
    });

    test('and cannot scan, is never taken to show an empty escrow', async () => {
      const { connect, prune } = await prunable((method, answer) =>
        method === 'scantxoutset' ? { id: answer.id, error: { code: -32601 } } : answer,
      );
      const { escrow } = await funded(node.chain);
      await prune();
      await node.mine();
      const chain = await connect();
      await expect(chain.deposits(escrow)).rejects.toMatchObject(failed(/lacks scantxoutset/));
      await expect(chain.holdsCoins([queryFor(escrow)])).rejects.toMatchObject(failed(/pruned/));
    });
  });
});
