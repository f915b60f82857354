import { secp256k1 } from '@noble/curves/secp256k1.js';
import { beforeAll, describe, expect, test } from 'vitest';

import { addressOf, scriptOf } from '../src/chains/bitcoin/address.js';
import { outputScript } from '../src/chains/bitcoin/escrow.js';
import { BITCOIN_NETWORKS, LITECOIN_NETWORKS } from '../src/chains/bitcoin/networks.js';
import { chainFrom } from '../src/chains/bitcoin/source.js';
import { bitcoin, esplora, litecoin, nodeRpc } from '../src/bitcoin.js';
import { AMOUNT, failed, rewriting, useDeals } from './support/bitcoin-deals.js';
import { decode, encode } from './support/bitcoin-miner.js';
import { credentials } from './support/bitcoin-node.js';
import { findBitcoin, findLitecoin, startBitcoin, startLitecoin } from './support/bitcoin.js';
import { testDriver } from './support/conformance.js';

describe.each([
  {
    name: 'btcd',
    found: findBitcoin(),
    start: startBitcoin,
    network: BITCOIN_NETWORKS.regtest,
    other: litecoin,
  },
  {
    name: 'litecoind',
    found: findLitecoin(),
    start: startLitecoin,
    network: LITECOIN_NETWORKS.regtest,
    other: bitcoin,
  },
])('$name', ({ found, start, network, other }) => {
  let node;
  const { proxyTo, agree, funded } = useDeals(async () => (node = found && (await start())));

  describe.skipIf(!found).each([false, true])('through Esplora: %s', (isEsplora) => {
    let chain;
    beforeAll(async () => void (chain = await node.connect({ esplora: isEsplora })));

    // Esplora's back end is the same for both coins, so one run covers it.
    if (!isEsplora || other === litecoin)
      describe('conformance', () =>
        testDriver(
          () => ({
            ...node,
            connect: () => node.connect({ esplora: isEsplora }),
            reorganise: (depth) => node.reorg(depth, { keepTransactions: false }),
            fromSource: (source) => chainFrom(source),
          }),
          /^a token|paused|advance/,
        ));

    test('asks for the exact amount until it is seen, and counts depth', async () => {
      const { escrow, address } = await agree(chain);
      const required = async () =>
        chain.requiredPayment(escrow, 'lock', (await chain.deposits(escrow)).found);
      await node.pay(address, AMOUNT - 1n);
      const uri = `${chain.id.split(':')[0]}:${address}?amount=0.01`;
      expect(await required()).toEqual({ purpose: 'escrow', address, amount: AMOUNT, uri });
      await node.mine(2);
      await node.pay(address, AMOUNT);
      expect(await required()).toBeUndefined();
      expect((await chain.deposits(escrow)).found).toMatchObject([
        { amount: AMOUNT - 1n, depth: 2 },
        { amount: AMOUNT, depth: 0 },
      ]);
    });

    test('a claim reveals the witness from the mempool, and pays the claimer', async () => {
      const { send, prepare, look, to, expectRevealed } = await funded(chain);
      const claim = await send('claim');
      expect((await look()).spend).toMatchObject({ kind: 'claim', depth: 0 });
      await expectRevealed();
      expect(await prepare('claim', claim)).toBe(claim);
      await node.mine(2);
      expect((await look()).spend).toMatchObject({ kind: 'claim', depth: 2 });
      expect(await node.balance(to.claim)).toBe(AMOUNT - BigInt(claim.fee));
      expect(await prepare('claim', claim)).toBeUndefined();
    });

    test('a refund is refused until the lock time', async () => {
      const { escrow, prepare, look, to } = await funded(chain);
      const refund = await prepare('refund');
      await node.advanceTo(escrow.locktime - 1);
      await expect(chain.broadcast(refund)).rejects.toMatchObject(failed(/final/));
      await node.mine();
      await chain.broadcast(refund);
      await node.mine();
      expect((await look()).spend).toEqual({ kind: 'refund', depth: 1, signature: undefined });
      expect(await node.balance(to.refund)).toBe(AMOUNT - BigInt(refund.fee));
    });

    test('a claim that a fee spike leaves behind is replaced', async () => {
      const { send, look, to } = await funded(chain);
      const first = await send('claim');
      await node.spikeFees(30);
      await node.mine();
      expect((await look()).spend.depth).toBe(0);
      const second = await send('claim', first);
      await node.mine();
      expect(BigInt(second.fee)).toBeGreaterThan(29n * BigInt(first.fee));
      expect(await node.balance(to.claim)).toBe(AMOUNT - BigInt(second.fee));
    });

    test('a pending rival is outbid, once in a block', async () => {
      const { escrow, send, prepare, to } = await funded(chain, 2);
      await node.advanceTo(escrow.locktime);
      const refund = await send('refund', undefined, 0);
      const claim = await send('claim');
      await send('refund', refund, 0);
      expect(await prepare('claim', claim)).toBe(claim);
      await node.mine();
      expect(await node.balance(to.refund)).toBeGreaterThan((AMOUNT * 98n) / 100n);
    });

    test('an escrow holds coins from a payment until its spend', async () => {
      const { escrow, address, look, send } = await funded(chain);
      const query = { escrow, holder: 'funder', except: (await look()).id };
      const queries = [query, { ...query, except: undefined }, { escrow, holder: 'claimer' }];
      const fresh = await node.connect({ esplora: isEsplora });
      expect(await fresh.holdsCoins(queries)).toEqual([false, true, false]);
      await send('claim');
      await node.mine();
      await node.pay(address, 999n + (other === bitcoin ? 9000n : 0n));
      expect(await fresh.holdsCoins(queries)).toEqual([false, false, false]);
      await node.pay(address, AMOUNT);
      expect(await fresh.holdsCoins(queries)).toEqual([true, true, false]);
      await node.mine();
      expect(await fresh.holdsCoins(queries)).toEqual([true, true, false]);
      await node.reorg(1, { keepTransactions: false });
      expect(await fresh.holdsCoins(queries)).toEqual([false, false, false]);
    });

    test('follows reorgs', async () => {
      const { send, look, to } = await funded(chain);
      await node.reorg(1, { keepTransactions: true });
      expect((await look()).depth).toBe(0);
      await node.mine();
      const claim = await send('claim');
      await node.mine();
      expect((await look()).spend.depth).toBe(1);
      await node.reorg(1, { keepTransactions: false });
      await node.mine();
      expect(await look()).toMatchObject({ depth: 4, spend: undefined });
      await chain.broadcast(claim);
      await node.mine();
      expect(await node.balance(to.claim)).toBeGreaterThan(0n);
      await node.reorg(5, { keepTransactions: false });
      expect(await look()).toBeUndefined();
      expect(await node.balance(to.claim)).toBe(0n);
    });

    test('reads a mined claim with a high S', async () => {
      const { prepare, expectRevealed, to } = await funded(chain);
      // A claim that was never sent follows a change of the address.
      const unsent = await prepare('claim');
      to.claim = await node.newAddress();
      expect((await prepare('claim', unsent)).id).not.toBe(unsent.id);
      const tx = decode((await prepare('claim')).raw);
      const { r, s } = secp256k1.Signature.fromBytes(tx.witnesses[0][1].slice(0, -1), 'der');
      const high = new secp256k1.Signature(r, secp256k1.Point.Fn.ORDER - s);
      tx.witnesses[0][1] = Uint8Array.of(...high.toBytes('der'), 2);
      await node.mineBlock({ transactions: [encode(tx)] });
      await expectRevealed();
    });

    test('a refund that is dressed as a claim is still a refund', async () => {
      const { escrow, prepare, look } = await funded(chain, 2);
      await node.advanceTo(escrow.locktime);
      const tx = decode((await prepare('refund')).raw);
      tx.witnesses[0][0] = decode((await prepare('claim')).raw).witnesses[0][0];
      await node.mineBlock({ transactions: [encode(tx)] });
      expect((await look()).spend.kind).toBe('refund');
    });

    test("a miner's reward is no deposit until it can be spent", async () => {
      const { escrow, look } = await agree(chain);
      await node.mineBlock({ reward: [{ script: outputScript(escrow), amount: AMOUNT }] });
      await node.mine(98);
      expect(await look()).toBeUndefined();
      await node.mine();
      expect(await look()).toMatchObject({ amount: AMOUNT, depth: 100 });
    });

    test('refuses a transaction that does not hash to its id', async () => {
      const { escrow } = await funded(chain);
      const lie = isEsplora
        ? rewriting(/"value":1000000\b/g, '"value":2000000')
        : rewriting(/"value":0.01,/g, '"value":0.02,');
      const { url } = await proxyTo(isEsplora ? node.esploraUrl : node.url, lie);
      const deceived = await node.connect({ url, esplora: isEsplora });
      await expect(deceived.deposits(escrow)).rejects.toMatchObject(failed(/match its id/));
    });

    test('notices another chain, an old tip, and a back end from before the swap', async () => {
      const backend = isEsplora ? esplora(node.esploraUrl) : nodeRpc(node.url);
      await expect(other({ network: 'regtest', backend }).tip()).rejects.toMatchObject(
        failed(/another chain/),
      );
      const aged = rewriting(/"(time|timestamp)":\d+/g, '"$1":1700000000');
      const { url } = await proxyTo(isEsplora ? node.esploraUrl : node.url, aged);
      expect(
        (await (await node.connect({ url, esplora: isEsplora, maxTipAge: 600 })).tip()).stale,
      ).toBe(true);
      expect((await (await node.connect({ esplora: isEsplora, maxTipAge: 600 })).tip()).stale).toBe(
        false,
      );
      const { escrow } = await agree(chain);
      await expect(chain.deposits({ ...escrow, since: escrow.since + 1 })).rejects.toMatchObject(
        failed(/catch up/),
      );
    });
  });

  describe.skipIf(!found)('the escrow', () => {
    test("nobody can redirect the funder's SIGHASH_NONE signature, even after the lock time", async () => {
      const { escrow, prepare, look } = await funded(node.chain, 2);
      await node.advanceTo(escrow.locktime);
      const { raw } = await prepare('claim');
      const script = scriptOf(await node.newAddress(), network, '');
      for (const lockTime of [0, escrow.locktime]) {
        for (const asRefund of [false, true]) {
          const tx = { ...decode(raw), lockTime };
          tx.outputs[0].script = script;
          if (asRefund) tx.witnesses[0][0] = new Uint8Array();
          await expect(node.mineBlock({ transactions: [encode(tx)] })).rejects.toThrow(
            /refused a block/,
          );
        }
      }
      expect(await node.balance(addressOf(script, network))).toBe(0n);
      await node.mineBlock({ transactions: [raw] });
      expect((await look()).spend.kind).toBe('claim');
    });
  });

  describe.skipIf(!found)('JSON-RPC', () => {
    test('logs in, keeps the password to itself, and does without estimates', async () => {
      const direct = await node.connect({ url: node.nodeUrl });
      const { send, to } = await funded(direct);
      await send('claim');
      await node.mine();
      expect(await node.balance(to.claim)).toBeGreaterThan(0n);
      const source = JSON.parse(JSON.stringify(direct.source));
      const as = (password) =>
        chainFrom(source, node.nodeUrl.replace('//', `//${credentials.user}:${password}@`));
      expect(await as(credentials.password).tip()).toEqual(await direct.tip());
      expect(JSON.stringify(as(credentials.password).source)).not.toContain(credentials.password);
      const error = await as('mistyped')
        .tip()
        .catch((error) => error);
      expect(error).toMatchObject(failed(/user and password/));
      expect(error.message).not.toContain('mistyped');
    });

    test('a batch of 100 reads each block and transaction once', async () => {
      const { url, log } = await proxyTo(node.url);
      const chain = await node.connect({ url });
      const { escrow } = await agree(chain);
      const escrows = Array.from({ length: 100 }, (_, k) => ({
        ...escrow,
        locktime: escrow.locktime + k,
      }));
      const outputs = await Promise.all(
        escrows.map((one) => chain.requiredPayment(one, 'lock', [])),
      );
      await node.payMany(outputs);
      await node.mine(3);
      await node.payMany(outputs);
      for (let pass = 0; pass < 2; pass++) {
        const all = await Promise.all(escrows.map((one) => chain.deposits(one)));
        for (const { found } of all) expect(found).toMatchObject([{ depth: 3 }, { depth: 0 }]);
      }
      const count = (method) => log.join().split(`"${method}"`).length - 1;
      expect([count('getblock'), count('getrawtransaction')]).toEqual([6 + 3, 1]);
      expect(log.length).toBeLessThan(20);
    });

    test('a node that is starting, syncing or set back is not taken for empty', async () => {
      let meddle = (_, forward) => forward();
      const { url } = await proxyTo(node.url, (...parameters) => meddle(...parameters));
      const chain = await node.connect({ url });
      const { escrow } = await agree(chain);
      expect((await chain.tip()).stale).toBe(false);
      meddle = rewriting(
        /("loaded":true,)?"size":(\d+),"bytes"/,
        '"loaded":false,"size":$2,"bytes"',
      );
      await expect(chain.deposits(escrow)).rejects.toMatchObject(failed(/loading/));
      meddle = rewriting(/"headers":\d+/, '"headers":900000');
      await expect(chain.deposits(escrow)).rejects.toMatchObject(failed(/catch up/));
      expect((await chain.tip()).stale).toBe(true);
      meddle = rewriting(/"(blocks|headers)":\d+/g, '"$1":50');
      expect(await chain.tip()).toEqual({ ticks: 50, stale: true });
    });
  });

  describe.skipIf(!found)('Esplora', () => {
    const spam = (address, length) =>
      Promise.all(Array.from({ length }, () => node.pay(address, 6000n)));

    test('finds a deposit and its claim under spam, and reads old pages once', async () => {
      const { url, log } = await proxyTo(node.esploraUrl);
      const chain = await node.connect({ url, esplora: true });
      const { escrow, address, send, expectRevealed } = await funded(chain);
      await spam(address, 60);
      await node.mine();
      const fresh = await node.connect({ url, esplora: true });
      log.length = 0;
      const deposits = await fresh.deposits(escrow);
      expect(log.filter((path) => path.includes('/chain/'))).toHaveLength(3);
      // So small a payment is worth spending on Bitcoin, and not on Litecoin.
      expect(deposits.found).toHaveLength(network.bech32 === 'bcrt' ? 61 : 1);
      expect(deposits.found[0]).toMatchObject({ amount: AMOUNT, depth: 2 });
      log.length = 0;
      await fresh.tip();
      expect(await fresh.deposits(escrow)).toEqual(deposits);
      expect(log).toEqual(['/blocks', `/address/${address}/txs`]);

      await send('claim');
      await spam(address, 50);
      await expectRevealed();
      await node.mine();
    });

    test('a reorg between two pages does not cut the history short', async () => {
      const { escrow, address } = await funded(node.chain);
      await spam(address, 26);
      await node.mine();
      let reorg;
      const { url } = await proxyTo(node.esploraUrl, async (path, forward) => {
        if (path.includes('/chain/')) await (reorg ??= node.reorg(1, { keepTransactions: true }));
        return forward();
      });
      const chain = await node.connect({ url, esplora: true });
      await expect(chain.deposits(escrow)).rejects.toMatchObject(failed(/changed its branch/));
      expect((await chain.deposits(escrow)).found[0].amount).toBe(AMOUNT);
      await node.mine();
    });

    test.each([429, 503])(
      'leaves a server alone after a %i, and turns to the next',
      async (status) => {
        const busy = await proxyTo(node.esploraUrl, () => ({
          status,
          headers: { 'retry-after': '120' },
          body: '<html>',
        }));
        const alone = await node.connect({ url: busy.url, esplora: true });
        await expect(alone.tip()).rejects.toMatchObject(failed(`answered ${status}\\.$`));
        await expect(alone.tip()).rejects.toMatchObject(failed(/again in 1\d\d s/));
        expect(busy.log).toHaveLength(1);
        const { send, expectRevealed } = await funded(
          await node.connect({ url: [busy.url, node.esploraUrl], esplora: true }),
        );
        await send('claim');
        await expectRevealed();
        expect(busy.log.slice(1)).toEqual(['/block-height/0', '/tx']);
      },
    );

    test('a claim does not wait for the pause that reads have earned', async () => {
      const { prepare, expectRevealed } = await funded(node.chain);
      const { url } = await proxyTo(node.esploraUrl, (path, forward) =>
        path === '/tx' ? forward() : { status: 429, headers: { 'retry-after': '120' } },
      );
      const chain = await node.connect({ url, esplora: true });
      await expect(chain.tip()).rejects.toMatchObject(failed(/429/));
      await chain.broadcast(await prepare('claim'));
      await expectRevealed();
    });

    test('comes back after a short pause', async () => {
      let calls = 0;
      const { url } = await proxyTo(node.esploraUrl, (_, forward) =>
        calls++ ? forward() : { status: 429 },
      );
      const chain = await node.connect({ url, esplora: true });
      await expect(chain.tip()).rejects.toMatchObject(failed(/429/));
      expect(await chain.tip()).toEqual(await node.chain.tip());
    });

    test.each([
      ['lags', rewriting(/"timestamp":\d+/g, '"timestamp":1700000000'), undefined],
      ['is a web page', () => ({ body: '<html>' }), /cannot be read/],
      ['sends too much', () => ({ body: ' '.repeat(2 ** 21) }), /more than/],
    ])('passes over a server that %s', async (_, meddle, message) => {
      const { url } = await proxyTo(node.esploraUrl, meddle);
      const connect = (urls) => node.connect({ url: urls, esplora: true, maxTipAge: 3600 });
      if (message) await expect((await connect(url)).tip()).rejects.toMatchObject(failed(message));
      expect(await (await connect([url, node.esploraUrl])).tip()).toEqual(await node.chain.tip());
    });
  });
});
