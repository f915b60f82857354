// One escrow, driven through its chain with no engine.

import { secp256k1 } from '@noble/curves/secp256k1.js';
import * as adaptor from '@quorate/sdk/adaptor';
import { parseEther } from 'viem';
import { expect } from 'vitest';

import { Contract } from '../../src/chains/evm/contract.js';

export const AMOUNT = parseEther('1');
const context = new TextEncoder().encode('evm test');

export function keyPair() {
  const secretKey = secp256k1.utils.randomSecretKey();
  return { secretKey, publicKey: secp256k1.getPublicKey(secretKey) };
}

export async function agree(net, { chain = net.chain, amount = AMOUNT, token, advance } = {}) {
  const [funder, claimer, account] = [keyPair(), keyPair(), keyPair()];
  const { ticks } = await chain.tip();
  const keys = { funder: funder.publicKey, claimer: claimer.publicKey, account: account.publicKey };
  const escrow = {
    ...keys,
    amount,
    token: token?.address,
    advance,
    locktime: ticks + 10_000,
    since: ticks,
  };
  const swap = {
    chain,
    funder,
    claimer,
    account,
    escrow,
    contract: new Contract(escrow),
    lock: { kind: 'lock', accountKey: account.secretKey },
    advance: { kind: 'advance', accountKey: account.secretKey },
    refund: { kind: 'refund', accountKey: account.secretKey },
    deposit: async () => (await chain.deposits(escrow)).found[0],
    requiredPayment: async (step) =>
      chain.requiredPayment(escrow, step, (await chain.deposits(escrow)).found),
    prepare: async (intent, previous, secondsLeft = Infinity) =>
      chain.prepare(escrow, intent, { tip: await chain.tip(), secondsLeft, previous }),
    prepareFirst: async (intent, previous) =>
      chain.prepare(escrow, intent, {
        tip: await chain.tip(),
        secondsLeft: Infinity,
        previous,
        isFirstClaim: true,
      }),
    async send(...args) {
      const transaction = await swap.prepare(...args);
      await chain.broadcast(transaction);
      return transaction;
    },
    async provide(...steps) {
      for (const step of steps) {
        const required = await swap.requiredPayment(step);
        if (required) await (required.token ? token : net).pay(required.address, required.amount);
      }
      await net.mine();
    },
  };
  return swap;
}

export async function funded(net, options = {}) {
  const swap = await agree(net, options);
  await swap.provide('lock', 'claim');
  if (options.token) {
    await swap.provide('lock');
    await swap.send(swap.lock);
    await net.mine();
  }
  await swap.send(swap.lock);
  await net.mine();
  return swap;
}

/** A claim with an adapted pre-signature, and a check that a signature gives away its witness. */
export async function adapted(
  swap,
  { digest = swap.chain.digest(swap.escrow), signer = swap.funder } = {},
) {
  const { witness, statement } = await adaptor.createStatement({ context });
  const binding = await adaptor.bind({ statement, witness, publicKey: signer.publicKey, context });
  const lock = await adaptor.check({ statement, binding, context, ...signer });
  const preSignature = await adaptor.preSign({ lock, secretKey: signer.secretKey, digest });
  const signed = await adaptor.adaptRecoverable({ lock, digest, preSignature, witness });
  return {
    claim: { kind: 'claim', claimerKey: swap.claimer.secretKey, ...signed },
    expectWitnessIn: async ({ signature }) =>
      expect(await adaptor.extract({ lock, preSignature, signature })).toEqual(witness),
  };
}
