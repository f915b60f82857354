// Esplora's REST API in front of a real node, with the server's page sizes and plain-text errors.

import { scriptOf } from '../../src/chains/bitcoin/address.js';
import { serve } from './bitcoin-node.js';

const PAGE = 25;
const MEMPOOL_PAGE = 50;
const TARGETS = [...Array.from({ length: 25 }, (_, k) => k + 1), 144, 504, 1008];

const text = (status, body) => ({ status, body, headers: { 'content-type': 'text/plain' } });
const json = (value) => ({
  body: JSON.stringify(value),
  headers: { 'content-type': 'application/json' },
});

function present({ tx, block }) {
  return {
    txid: tx.txid,
    version: tx.version,
    locktime: tx.locktime,
    vin: tx.vin.map((input) => ({
      txid: input.txid ?? '0'.repeat(64),
      vout: input.vout ?? 0xffffffff,
      is_coinbase: input.coinbase !== undefined,
      scriptsig: input.coinbase ?? input.scriptSig.hex,
      sequence: input.sequence,
      witness: input.txinwitness,
    })),
    vout: tx.vout.map(({ scriptPubKey, value }) => ({
      scriptpubkey: scriptPubKey.hex,
      value: Math.round(value * 1e8),
    })),
    status: {
      confirmed: block !== undefined,
      block_height: block?.height,
      block_hash: block?.hash,
    },
  };
}

/**
 * `transactions()` gives `{ tx, block }` for all that the node has, oldest first. With
 * `traits.isMixed`, it pages as mempool.space's own server does on Electrum: by `after_txid`, with
 * unconfirmed transactions on the same pages, and without the routes for chain pages and one spend.
 */
export async function startEsplora({ rpc, network, transactions }) {
  const traits = { page: PAGE, isMixed: false };
  const everything = async () => (await transactions()).map(present).reverse();

  const hexScriptOf = (address) => Buffer.from(scriptOf(address, network, '')).toString('hex');

  async function unspent(address) {
    const [script, all] = [hexScriptOf(address), await everything()];
    const spent = new Set(all.flatMap(({ vin }) => vin.map(({ txid, vout }) => `${txid}:${vout}`)));
    const outputs = all.flatMap(({ txid, vout, status }) =>
      vout.flatMap(({ scriptpubkey, value }, k) =>
        scriptpubkey === script && !spent.has(`${txid}:${k}`)
          ? { txid, vout: k, value, status }
          : [],
      ),
    );
    return json(outputs);
  }

  async function history(address, isChainOnly, lastSeen, after) {
    const script = hexScriptOf(address);
    const all = await everything();
    const byId = new Map(all.map((tx) => [tx.txid, tx]));
    const pays = (output) => output?.scriptpubkey === script;
    const own = all.filter(
      ({ vin, vout }) =>
        vout.some(pays) || vin.some((input) => pays(byId.get(input.txid)?.vout[input.vout])),
    );
    if (traits.isMixed) {
      // That server starts from the top after the very newest transaction.
      const position = own.findIndex(({ txid }) => txid === after);
      const from = position > 0 ? position + 1 : 0;
      return json(own.slice(from, from + traits.page));
    }
    const confirmed = own.filter(({ status }) => status.confirmed);
    const pending = isChainOnly ? [] : own.filter(({ status }) => !status.confirmed);
    const start = confirmed.findIndex(({ txid }) => txid === lastSeen) + 1;
    if (lastSeen && start === 0) return json([]);
    return json([
      ...pending.slice(0, MEMPOOL_PAGE),
      ...confirmed.slice(start, start + traits.page),
    ]);
  }

  async function transaction(id, part, index) {
    const all = await everything();
    const tx = all.find(({ txid }) => txid === id);
    if (part === 'status') return json(tx?.status ?? { confirmed: false });
    if (!part) return tx ? json(tx) : text(404, 'Transaction not found');
    const spends = (input) => input.txid === id && input.vout === Number(index);
    const spend = all.find(({ vin }) => vin.some(spends));
    if (!spend) return json({ spent: false });
    return json({
      spent: true,
      txid: spend.txid,
      vin: spend.vin.findIndex(spends),
      status: spend.status,
    });
  }

  async function blocks() {
    const tip = await rpc.call('getblockcount');
    const hashes = await rpc.all(Array.from({ length: 10 }, (_, k) => ['getblockhash', tip - k]));
    const headers = await rpc.all(hashes.map((hash) => ['getblockheader', hash]));
    return json(headers.map(({ hash, height, time }) => ({ id: hash, height, timestamp: time })));
  }

  async function hashAt(height) {
    const [{ result, error }] = await rpc.batch([['getblockhash', Number(height)]]);
    return error ? text(404, 'Block not found') : text(200, result);
  }

  async function estimates() {
    const [smart, plain] = await rpc.batch([
      ['estimatesmartfee', 2],
      ['estimatefee', 2],
    ]);
    const rate = 1e5 * (smart.result?.feerate ?? plain.result ?? 0);
    return json(Object.fromEntries(rate > 0 ? TARGETS.map((target) => [target, rate]) : []));
  }

  async function send(raw) {
    const [{ result, error }] = await rpc.batch([['sendrawtransaction', raw]]);
    return error
      ? text(400, `sendrawtransaction RPC error: ${JSON.stringify(error)}`)
      : text(200, result);
  }

  const routes = [
    [/^GET \/blocks$/, blocks],
    [/^GET \/block-height\/(\d+)$/, hashAt],
    [/^GET \/fee-estimates$/, estimates],
    [/^GET \/address\/(\w+)\/txs(?:(\/chain)(?:\/(\w+))?)?(?:\?after_txid=(\w+))?$/, history],
    [/^GET \/address\/(\w+)\/utxo$/, unspent],
    [/^GET \/tx\/(\w+)(?:\/(status|outspend)(?:\/(\d+))?)?$/, transaction],
    [/^POST \/tx$/, send],
  ];

  const server = await serve(async ({ method, url }, body) => {
    let reply = text(404, `endpoint does not exist "${url}"`);
    const isMissing = traits.isMixed && /\/chain|\/outspend\//.test(url);
    for (const [pattern, answer] of isMissing ? [] : routes) {
      const match = pattern.exec(`${method} ${url}`);
      if (match) reply = await answer(...match.slice(1), body);
    }
    return { ...reply, headers: { ...reply.headers, 'access-control-allow-origin': '*' } };
  });
  return { ...server, traits };
}
