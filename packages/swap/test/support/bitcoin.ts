// Test chains on btcd and litecoind. The node validates every block and transaction. A front on
// `url` passes calls on to it, and stands in for two things that a lone regtest node lacks: fee
// estimates, and a way to lose a transaction that nothing conflicts with.

import { randomBytes } from 'node:crypto';

import { Script } from '@scure/btc-signer';

import { bitcoin, esplora, litecoin, nodeRpc } from '../../src/bitcoin.js';
import { addressOf, scriptOf } from '../../src/chains/bitcoin/address.js';
import { endpointOf } from '../../src/chains/bitcoin/http.js';
import { BITCOIN_NETWORKS, LITECOIN_NETWORKS } from '../../src/chains/bitcoin/networks.js';
import { Rpc } from '../../src/chains/bitcoin/node-rpc.js';
import { idOf } from '../../src/chains/bitcoin/transaction.js';
import { buildBlock, decode, encode, OPEN_SCRIPT, OPEN_WITNESS, WORK } from './bitcoin-miner.js';
import { credentials, findProgram, serve, startNode } from './bitcoin-node.js';
import { startEsplora } from './esplora.js';

/** The estimate, for a virtual byte, while there is no spike. */
const USUAL_RATE = 10;
/** A node prunes whole files of 128 MiB, and never its newest 288 blocks. */
const PRUNING = { fillers: 140, bytes: 990_000, kept: 288 };
const REWARD = 50n * 10n ** 8n;
/** The faucet never spends its change, so that no payment depends on another. */
const FAUCET = { rewards: 10, coins: 1000, coin: 49_000_000n };

export const findBitcoin = () =>
  findProgram('btcd', 'run `go install github.com/btcsuite/btcd@v0.26.2` and put it on PATH');
export const findLitecoin = () => findProgram('litecoind', 'install it and put it on PATH');

export const startBitcoin = () =>
  start('btcd', findBitcoin(), bitcoin, BITCOIN_NETWORKS.regtest, 0);
/** Litecoin's regtest enforces CHECKLOCKTIMEVERIFY from block 1351. */
export const startLitecoin = () => startLitecoinWith([]);
export const startLitecoinWith = (flags) =>
  start('litecoind', findLitecoin(), litecoin, LITECOIN_NETWORKS.regtest, 1351, flags);

function spendOpen(coins, outputs) {
  const inputs = coins.map((coin) => ({
    ...coin,
    finalScriptSig: new Uint8Array(),
    sequence: 0xfffffffd,
  }));
  const witnesses = coins.map(() => OPEN_WITNESS);
  return encode({ version: 2, lockTime: 0, segwitFlag: true, inputs, outputs, witnesses });
}

async function start(name, program, create, network, firstHeight, flags = []) {
  const node = await startNode(name, program, flags);
  const { rpc } = node;
  /** The branch's hashes by height, and the node's account of each block that is not empty. */
  const [hashes, contents] = [[network.genesis], new Map()];
  const [lost, payments, coins, seen] = [new Set(), new Map(), [], new Map()];
  let [spike, time, built] = [1, Math.floor(Date.now() / 1000) - 600, 0];
  let lastInLine = Promise.resolve();

  function inTurn(work) {
    const done = lastInLine.then(work);
    lastInLine = done.catch(() => undefined);
    return done;
  }

  /** Puts blocks of `{ transactions, reward }` on top of the block at `base`. */
  async function extend(plans, base = hashes.length - 1) {
    let previous = hashes[base];
    const blocks = plans.map(({ transactions = [], reward }, k) => {
      // A block's time must pass the median of the eleven before it.
      if (++built < 12 || built % 4 === 0) time++;
      const block = buildBlock({
        work: WORK[name],
        previous,
        height: base + 1 + k,
        time,
        transactions,
        reward,
      });
      previous = block.hash;
      return block;
    });
    for (let done = 0; done < blocks.length; done += 200) {
      const verdicts = await rpc.all(
        blocks.slice(done, done + 200).map(({ hex }) => ['submitblock', hex]),
      );
      const refusal = verdicts.find((verdict) => verdict !== null && verdict !== 'inconclusive');
      if (refusal) throw new Error(`${name} refused a block: ${refusal}`);
    }
    hashes.length = base + 1;
    for (const [k, { hash, ids }] of blocks.entries()) {
      hashes.push(hash);
      if (plans[k].isFiller) continue;
      if (ids.length === 1 && (base === 0 || !plans[k].reward)) continue;
      const { tx, rawtx = tx } = await rpc.call('getblock', hash, 2);
      contents.set(hash, rawtx);
    }
    return blocks;
  }

  const empty = (length) => Array.from({ length }, () => ({}));
  const mined = () =>
    hashes.flatMap((hash, height) =>
      (contents.get(hash) ?? []).map((tx) => ({ tx, block: { hash, height } })),
    );

  /** Parents come before their children. */
  async function pending() {
    const entries = Object.entries(await rpc.call('getrawmempool', true));
    const unread = entries.filter(([id]) => !seen.has(id));
    if (unread.length > 0) {
      for (const { result } of await rpc.batch(unread.map(([id]) => ['getrawtransaction', id, 1])))
        if (result) seen.set(result.txid, result);
    }
    const byId = new Map(entries);
    const lineOf = (id) => [id, ...byId.get(id).depends.flatMap(lineOf)];
    const rateOf = ({ fee, vsize }) => Math.round(fee * 1e8) / vsize;
    return entries
      .map(([id]) => ({ tx: seen.get(id), line: lineOf(id) }))
      .filter(({ tx, line }) => tx && !line.some((id) => lost.has(id)))
      .sort((a, b) => a.line.length - b.line.length)
      .map(({ tx, line }) => ({ tx, rate: Math.min(...line.map((id) => rateOf(byId.get(id)))) }));
  }

  async function mine(count) {
    if (count < 1) return;
    const paying = (await pending()).filter(
      ({ rate }) => spike === 1 || rate >= USUAL_RATE * spike,
    );
    time = Math.max(time, Math.floor(Date.now() / 1000));
    await extend([{ transactions: paying.map(({ tx }) => tx.hex) }, ...empty(count - 1)]);
  }

  async function prune() {
    const last = hashes.length - 1;
    const reward = [
      { script: Script.encode(['RETURN', new Uint8Array(PRUNING.bytes)]), amount: 0n },
    ];
    for (let k = 0; k < PRUNING.fillers; k++) await extend([{ reward, isFiller: true }]);
    await extend(empty(PRUNING.kept));
    await rpc.call('pruneblockchain', last + PRUNING.fillers);
    const { pruneheight } = await rpc.call('getblockchaininfo');
    if (!(pruneheight > last)) throw new Error(`${name} kept its blocks from ${pruneheight} on.`);
  }

  async function payMany(outputs) {
    const total = outputs.reduce((sum, { amount }) => sum + amount, 0n);
    const feeWith = (inputs) =>
      BigInt(Math.ceil(2 * USUAL_RATE * spike * 45 * (inputs + outputs.length + 2)));
    const spent = [];
    const change = () => BigInt(spent.length) * FAUCET.coin - total - feeWith(spent.length);
    while (change() < 10_000n) {
      if (coins.length === 0) throw new Error('The faucet is empty.');
      spent.push(coins.pop());
    }
    const raw = spendOpen(spent, [
      ...outputs.map(({ address, amount }) => ({
        script: scriptOf(address, network, name),
        amount,
      })),
      { script: OPEN_SCRIPT, amount: change() },
    ]);
    payments.set(await rpc.call('sendrawtransaction', raw), spent);
  }

  async function reorg(depth, { keepTransactions = true } = {}) {
    const base = hashes.length - 1 - depth;
    const undone = mined().filter(({ block }) => block.height > base);
    const transactions = [];
    for (const { tx } of keepTransactions ? [] : undone) {
      const spent = payments.get(tx.txid);
      // A payment of the faucet's is double-spent. Any other is lost until it is sent again.
      if (spent)
        transactions.push(spendOpen(spent, [{ script: OPEN_SCRIPT, amount: FAUCET.coin }]));
      else lost.add(tx.txid);
    }
    await extend([...empty(depth), { transactions }], base);
  }

  async function balance(address) {
    const script = Buffer.from(scriptOf(address, network, name)).toString('hex');
    const calls = mined().flatMap(({ tx }) =>
      tx.vout.flatMap(({ n, scriptPubKey }) =>
        scriptPubKey.hex === script ? [['gettxout', tx.txid, n, false]] : [],
      ),
    );
    const outputs = calls.length > 0 ? await rpc.all(calls) : [];
    return outputs.reduce(
      (sum, output) => sum + BigInt(Math.round((output?.value ?? 0) * 1e8)),
      0n,
    );
  }

  async function amend({ method, params }, answer) {
    const rate = (USUAL_RATE * spike) / 1e5;
    const give = (result) => ({ ...answer, result, error: null });
    if (method === 'estimatefee' && name === 'btcd') return give(rate);
    if (method === 'estimatesmartfee' && name !== 'btcd')
      return give({ feerate: rate, blocks: params[0] });
    if (method === 'getrawmempool' && Array.isArray(answer.result))
      return give(answer.result.filter((id) => !lost.has(id)));
    if (method === 'sendrawtransaction' && lost.size > 0) {
      const id = idOf(decode(params[0]));
      if (lost.delete(id) && (await rpc.call('getrawmempool')).includes(id)) return give(id);
    }
    return answer;
  }

  const front = await serve(async (_, body) => {
    const asked = JSON.parse(body);
    const calls = [asked].flat();
    const answers = await rpc.batch(calls.map(({ method, params = [] }) => [method, ...params]));
    const amended = await Promise.all(
      calls.map((call, k) => amend(call, { ...answers[k], id: call.id })),
    );
    return { body: JSON.stringify(Array.isArray(asked) ? amended : amended[0]) };
  });
  const adapter = await startEsplora({
    rpc: new Rpc(endpointOf(front.url)),
    network,
    transactions: () => inTurn(async () => [...mined(), ...(await pending())]),
  });

  async function connect({ url, esplora: isEsplora = false, ...options } = {}) {
    const backend = isEsplora
      ? esplora(url ?? adapter.url)
      : nodeRpc(url ?? front.url, credentials);
    return create({ network: 'regtest', backend, confirmations: 2, ...options });
  }

  const close = async () =>
    void (await Promise.all([adapter.close(), front.close(), node.close()]));

  try {
    const reward = [{ script: OPEN_SCRIPT, amount: REWARD }];
    const rewarded = empty(FAUCET.rewards).map(() => ({ reward }));
    const blocks = await extend([...rewarded, ...empty(Math.max(100, firstHeight))]);
    const split = spendOpen(
      blocks
        .slice(0, FAUCET.rewards)
        .map(({ ids }) => ({ txid: Buffer.from(ids[0], 'hex'), index: 0 })),
      empty(FAUCET.coins).map(() => ({ script: OPEN_SCRIPT, amount: FAUCET.coin })),
    );
    const [{ hash, ids }] = await extend([{ transactions: [split] }]);
    contents.delete(hash);
    coins.push(
      ...empty(FAUCET.coins).map((_, index) => ({ txid: Buffer.from(ids[1], 'hex'), index })),
    );
    // Clients look a few blocks back, and need not read that large transaction.
    await mine(8);
  } catch (error) {
    await close();
    throw error;
  }

  return {
    chain: await connect(),
    connect,
    url: front.url,
    esploraUrl: adapter.url,
    /** The node itself, which asks for `credentials`. */
    nodeUrl: node.url,
    cookieFile: node.cookieFile,
    /** Gives the adapter the page sizes and routes of another server. See `startEsplora`. */
    esploraTraits: adapter.traits,
    newAddress: async () => addressOf(Uint8Array.of(0, 20, ...randomBytes(20)), network),
    pay: (address, amount) => inTurn(() => payMany([{ address, amount }])),
    /** One transaction with many outputs of `{ address, amount }`. */
    payMany: (outputs) => inTurn(() => payMany(outputs)),
    balance: (address) => inTurn(() => balance(address)),
    mine: (count = 1) => inTurn(() => mine(count)),
    /** Mines `{ transactions, reward }` past the mempool, so that only consensus rules apply. */
    mineBlock: (plan) => inTurn(async () => void (await extend([plan]))),
    advanceTo: (ticks) => inTurn(() => mine(ticks - (hashes.length - 1))),
    reorg: (depth, options) => inTurn(() => reorg(depth, options)),
    /** Mines 428 blocks, and has a node with `-prune=1` delete all that came before them. */
    prune: () => inTurn(prune),
    spikeFees: async (factor) => void (spike = factor),
    close,
  };
}
