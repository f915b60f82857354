// Builds regtest blocks with chosen contents, which the node then judges by its consensus rules.

import { createHash, randomBytes, scryptSync } from 'node:crypto';

import { CompactSize, RawTx, Script } from '@scure/btc-signer';

import { idOf } from '../../src/chains/bitcoin/transaction.js';

const BITS = 0x207fffff;
const ZEROS = Buffer.alloc(32);
const sha256 = (bytes) => createHash('sha256').update(bytes).digest();
const hash256 = (...parts) => sha256(sha256(Buffer.concat(parts)));
const reversed = (hex) => Buffer.from(hex, 'hex').reverse();

export const WORK = {
  btcd: hash256,
  litecoind: (header) => scryptSync(header, header, 32, { N: 1024, r: 1, p: 1 }),
};

/** A script that anybody can spend, so that the faucet need not sign. */
export const OPEN_WITNESS = [Script.encode([1])];
export const OPEN_SCRIPT = Script.encode([0, sha256(OPEN_WITNESS[0])]);

export const decode = (hex) => RawTx.decode(Buffer.from(hex, 'hex'));
export const encode = (tx) => Buffer.from(RawTx.encode(tx)).toString('hex');

function merkleRoot(hashes) {
  if (hashes.length === 1) return hashes[0];
  const pairs = hashes.flatMap((hash, k) => (k % 2 ? [] : [hash256(hash, hashes[k + 1] ?? hash)]));
  return merkleRoot(pairs);
}

/** `transactions` are in hex, and `reward` is what the coinbase pays. */
export function buildBlock({ work, previous, height, time, transactions, reward = [] }) {
  const raws = transactions.map((hex) => Buffer.from(hex, 'hex'));
  const commitment = hash256(merkleRoot([ZEROS, ...raws.map((raw) => hash256(raw))]), ZEROS);
  const marked = Buffer.concat([Buffer.from('aa21a9ed', 'hex'), commitment]);
  const finalScriptSig = Script.encode([height, randomBytes(8)]);
  const coinbase = {
    version: 2,
    lockTime: 0,
    segwitFlag: true,
    inputs: [{ txid: ZEROS, index: 0xffffffff, finalScriptSig, sequence: 0xffffffff }],
    outputs: [...reward, { amount: 0n, script: Script.encode(['RETURN', marked]) }],
    witnesses: [[ZEROS]],
  };
  const ids = [coinbase, ...transactions.map(decode)].map(idOf);
  const header = Buffer.alloc(80);
  header.writeUInt32LE(0x20000000, 0);
  reversed(previous).copy(header, 4);
  merkleRoot(ids.map(reversed)).copy(header, 36);
  header.writeUInt32LE(time, 68);
  header.writeUInt32LE(BITS, 72);
  for (let nonce = 1; work(header)[31] >= 0x7f; nonce++) header.writeUInt32LE(nonce, 76);
  const body = [CompactSize.encode(BigInt(ids.length)), RawTx.encode(coinbase), ...raws];
  return {
    hash: hash256(header).reverse().toString('hex'),
    hex: Buffer.concat([header, ...body]).toString('hex'),
    ids,
  };
}
