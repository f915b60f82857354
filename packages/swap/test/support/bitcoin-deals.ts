// Escrows on a test node without the swap engine, and proxies that change what the node says.

import { secp256k1 } from '@noble/curves/secp256k1.js';
import * as adaptor from '@quorate/sdk/adaptor';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';

import { serve } from './bitcoin-node.js';

export const AMOUNT = 1_000_000n;
const DAY = 86_400;

export const failed = (message) => ({
  code: 'chain-failed',
  message: expect.stringMatching(message),
});

export const rewriting = (from, to) => async (_, forward) => {
  const reply = await forward();
  return { ...reply, body: reply.body.replace(from, to) };
};

/** Runs a node for a block of tests. `start` gives nothing if the node's program is missing. */
export function useDeals(start) {
  let node;
  const proxies = [];
  beforeAll(async () => void (node = await start()));
  afterEach(async () => {
    await node?.spikeFees(1);
    await Promise.all(proxies.splice(0).map((proxy) => proxy.close()));
  });
  afterAll(() => node?.close());

  /** `meddle(what, forward)` sees a path or a JSON-RPC body, and may answer in the server's place. */
  async function proxyTo(target, meddle = (_, forward) => forward()) {
    const log = [];
    const proxy = await serve(({ method, url }, body) => {
      const what = url === '/' ? body : url;
      log.push(what);
      return meddle(what, async () => {
        const response = await fetch(target + url, { method, body: body || undefined });
        return { status: response.status, body: await response.text() };
      });
    });
    proxies.push(proxy);
    return { url: proxy.url, log };
  }

  async function agree(chain, blocks = 20) {
    const [funder, claimer] = [secp256k1.keygen(), secp256k1.keygen()];
    const { ticks } = await node.chain.tip();
    const escrow = {
      funder: funder.publicKey,
      claimer: claimer.publicKey,
      account: funder.publicKey,
      amount: AMOUNT,
      locktime: ticks + blocks,
      since: ticks,
    };
    const { address } = await chain.requiredPayment(escrow, 'lock', []);
    return {
      escrow,
      address,
      funder,
      claimer,
      look: async () => (await chain.deposits(escrow)).found[0],
    };
  }

  async function funded(chain, blocks) {
    const deal = await agree(chain, blocks);
    const { escrow, funder, claimer, look } = deal;
    await node.pay(deal.address, AMOUNT);
    await node.mine();
    const context = new Uint8Array(8);
    const { publicKey, secretKey } = funder;
    const { witness, statement } = await adaptor.createStatement({ context });
    const binding = await adaptor.bind({ statement, witness, publicKey, context });
    const lock = await adaptor.check({ statement, binding, publicKey, context });
    const digest = chain.digest(escrow, await look());
    const preSignature = await adaptor.preSign({ lock, secretKey, digest });
    const signed = await adaptor.adaptRecoverable({ lock, digest, preSignature, witness });
    const to = { claim: await node.newAddress(), refund: await node.newAddress() };
    const keys = {
      claim: { claimerKey: claimer.secretKey, ...signed },
      refund: { funderKey: secretKey, accountKey: secretKey },
    };
    const prepare = async (kind, previous, secondsLeft = DAY, isFirstClaim = false) =>
      chain.prepare(
        escrow,
        { kind, deposit: await look(), to: to[kind], ...keys[kind] },
        { tip: await chain.tip(), secondsLeft, previous, isFirstClaim },
      );
    async function send(...parameters) {
      const transaction = await prepare(...parameters);
      await chain.broadcast(transaction);
      return transaction;
    }
    async function expectRevealed() {
      const { signature } = (await look()).spend;
      expect(await adaptor.extract({ lock, preSignature, signature })).toEqual(witness);
    }
    return { ...deal, to, prepare, send, expectRevealed };
  }

  return { proxyTo, agree, funded };
}
