// Where fee estimates come from, and what happens without them.

import { secp256k1 } from '@noble/curves/secp256k1.js';
import { afterEach, describe, expect, test } from 'vitest';

import { bitcoin, esplora, nodeRpc } from '../src/bitcoin.js';
import { addressOf } from '../src/chains/bitcoin/address.js';
import { BITCOIN_NETWORKS } from '../src/chains/bitcoin/networks.js';
import { failed } from './support/bitcoin-deals.js';
import { serve } from './support/bitcoin-node.js';

const [funder, claimer] = [secp256k1.keygen(), secp256k1.keygen()];
const escrow = { funder: funder.publicKey, claimer: claimer.publicKey, locktime: 900_000 };
const keys = {
  claimerKey: claimer.secretKey,
  funderKey: funder.secretKey,
  signature: secp256k1.sign(new Uint8Array(32), funder.secretKey),
};
const CLAIM_SIZE = 140n;
const json = (value, status = 200) => ({ status, body: JSON.stringify(value) });

const servers = [];
afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

async function urlOf(handle) {
  servers.push(await serve(handle));
  return servers.at(-1).url;
}

const esploraWith = (network, routes) =>
  urlOf(({ url }) =>
    url === '/block-height/0'
      ? { body: BITCOIN_NETWORKS[network].genesis }
      : (routes[url] ?? { status: 404 }),
  );

function payer(network, backend) {
  const chain = bitcoin({ network, backend });
  const to = addressOf(Uint8Array.of(0, 20, ...new Uint8Array(20)), BITCOIN_NETWORKS[network]);
  const prepare = (kind, { amount = 1_000_000n, ...terms } = {}) =>
    chain.prepare(
      escrow,
      { kind, deposit: { id: `${'ab'.repeat(32)}:1`, amount, depth: 3 }, to, ...keys },
      { tip: { ticks: 1, stale: false }, secondsLeft: 86_400, ...terms },
    );
  return { chain, prepare };
}

describe('Esplora', () => {
  const recommended = { fastestFee: 90, halfHourFee: 80, hourFee: 75, minimumFee: 4 };

  test.each([
    ['with 203', { '/fee-estimates': json({ 1: 90, 6: 75, warning: 'Deprecated' }, 203) }],
    ['on another route', { '/v1/fees/recommended': json(recommended) }],
    [
      'only on one of two',
      { '/fee-estimates': json({}), '/v1/fees/recommended': json(recommended) },
    ],
  ])('may give estimates %s', async (_, routes) => {
    const { prepare } = payer('mainnet', esplora(await esploraWith('mainnet', routes)));
    const claim = await prepare('claim', { isFirstClaim: true });
    expect(BigInt(claim.fee)).toBe(75n * CLAIM_SIZE);
    expect(claim).not.toHaveProperty('warning');
  });

  test('a server without estimates is passed over', async () => {
    const urls = await Promise.all(
      [{}, { 6: 75 }].map((rates) => esploraWith('mainnet', { '/fee-estimates': json(rates) })),
    );
    const { prepare } = payer('mainnet', esplora(urls));
    expect(BigInt((await prepare('claim')).fee)).toBe(75n * CLAIM_SIZE);
  });

  test('when estimates stop, a payout goes by the last ones and warns until they are back', async () => {
    const routes = { '/fee-estimates': json({ 6: 75 }) };
    const { chain, prepare } = payer('mainnet', esplora(await esploraWith('mainnet', routes)));
    await chain.minimum();
    delete routes['/fee-estimates'];
    const refusal = failed(/cannot be learnt.*neither \/fee-estimates/);
    await expect(chain.minimum()).rejects.toMatchObject(refusal);
    await expect(prepare('claim', { isFirstClaim: true })).rejects.toMatchObject(refusal);
    const previous = await prepare('claim');
    expect(BigInt(previous.fee)).toBe(75n * CLAIM_SIZE);
    expect(previous.warning).toMatch(/is a guess.*neither/);
    routes['/fee-estimates'] = json({ 6: 75 });
    await chain.minimum();
    expect(await prepare('claim', { previous })).toEqual({ ...previous, warning: undefined });
  });

  test.each([
    [75, 20_000n],
    [20_000, 10n ** 9n],
  ])('at a rate of %i, no first claim of %i is made', async (rate, amount) => {
    const url = await esploraWith('mainnet', { '/fee-estimates': json({ 6: rate }) });
    const { prepare } = payer('mainnet', esplora(url));
    await expect(prepare('claim', { amount, isFirstClaim: true })).rejects.toMatchObject(
      failed(/more than the claim can pay/),
    );
    expect(await prepare('claim', { amount })).toBeDefined();
  });
});

describe('a node that has no estimates yet', () => {
  const results = {
    getmempoolinfo: { mempoolminfee: 0.00001 },
    estimatesmartfee: { errors: ['Insufficient data or no feerate found'], blocks: 0 },
  };
  const freshNode = async () =>
    nodeRpc(
      await urlOf((_, body) =>
        json(JSON.parse(body).map(({ id, method }) => ({ id, result: results[method] }))),
      ),
    );

  test('on mainnet, allows only what cannot wait', async () => {
    const { chain, prepare } = payer('mainnet', await freshNode());
    const refusal = failed(/cannot be learnt.*no fee estimates/);
    await expect(chain.minimum()).rejects.toMatchObject(refusal);
    await expect(prepare('claim', { isFirstClaim: true })).rejects.toMatchObject(refusal);
    for (const kind of ['claim', 'refund'])
      expect((await prepare(kind)).warning).toMatch(`The fee of a ${kind} on bitcoin:mainnet`);
  });

  test.each([
    ['signet', true],
    ['regtest', false],
  ])('on %s, allows a swap; warns: %s', async (network, warns) => {
    const { chain, prepare } = payer(network, await freshNode());
    expect(await chain.minimum()).toBe(10_000n);
    expect('warning' in (await prepare('claim', { isFirstClaim: true }))).toBe(warns);
  });
});
