// Swaps do not use Taproot. This tests the SDK's Schnorr adaptors, here because the nodes are.

import { generateKeyPair } from '@quorate/sdk/adaptor';
import * as schnorr from '@quorate/sdk/adaptor/schnorr';
import { p2tr, RawTx, SigHash, Transaction } from '@scure/btc-signer';
import { taprootTweakPrivKey } from '@scure/btc-signer/utils.js';
import { expect, onTestFinished, test } from 'vitest';

import { buildBlock, decode, encode, OPEN_SCRIPT, WORK } from './support/bitcoin-miner.js';
import { startNode } from './support/bitcoin-node.js';
import { findLitecoin } from './support/bitcoin.js';

const program = findLitecoin();
const [AMOUNT, FEE] = [100_000n, 2_000n];
const COINBASE_MATURITY = 100;

/** A bare node, since the usual test chain takes seconds to mine its 1351 blocks. */
async function startChain() {
  const { rpc, close } = await startNode('litecoind', program);
  onTestFinished(close);
  const start = Math.floor(Date.now() / 1000) - 600;
  let [previous, height] = [await rpc.call('getbestblockhash'), 0];
  async function mine(contents) {
    const next = { previous, height: height + 1, time: start + height, transactions: [] };
    const block = buildBlock({ work: WORK.litecoind, ...next, ...contents });
    const refusal = await rpc.call('submitblock', block.hex);
    if (refusal !== null) throw new Error(refusal);
    [previous, height] = [block.hash, next.height];
    return block;
  }
  return { rpc, mine };
}

test.skipIf(!program)(
  'an adapted signature spends a Taproot output and shows the witness',
  async () => {
    const { rpc, mine } = await startChain();
    const alice = await generateKeyPair();
    const { secretKey: witness, publicKey: point } = await generateKeyPair();
    const { script, tweakedPubkey: publicKey } = p2tr(alice.publicKey.slice(1));
    const funding = await mine({ reward: [{ script, amount: AMOUNT }] });
    for (let count = 0; count < COINBASE_MATURITY; count++) await mine({});

    const tx = new Transaction();
    tx.addInput({ txid: funding.ids[0], index: 0 });
    tx.addOutput({ script: OPEN_SCRIPT, amount: AMOUNT - FEE });
    const digest = tx.preimageWitnessV1(0, [script], SigHash.DEFAULT, [AMOUNT]);
    const signedWith = (signature) =>
      encode({ ...RawTx.decode(tx.unsignedTx), segwitFlag: true, witnesses: [[signature]] });

    const secretKey = taprootTweakPrivKey(alice.secretKey);
    const preSignature = await schnorr.preSign({ secretKey, digest, point });
    expect(await schnorr.preVerify({ publicKey, digest, point, preSignature })).toBe(true);
    const untweaked = await schnorr.preSign({ secretKey: alice.secretKey, digest, point });
    expect(await schnorr.preVerify({ publicKey, digest, point, preSignature: untweaked })).toBe(
      false,
    );

    // A node that did not enforce Taproot would take this block.
    const unadapted = signedWith(preSignature.subarray(1));
    await expect(mine({ transactions: [unadapted] })).rejects.toThrow('Invalid Schnorr signature');

    const spend = signedWith(await schnorr.adapt({ publicKey, digest, preSignature, witness }));
    const id = await rpc.call('sendrawtransaction', spend);
    await mine({ transactions: [spend] });

    const block = await rpc.call('getblock', await rpc.call('getbestblockhash'), 2);
    const [[signature]] = decode(block.tx.find(({ txid }) => txid === id).hex).witnesses;
    expect(await schnorr.extract({ preSignature, signature, point })).toEqual(witness);
  },
);
