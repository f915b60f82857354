// The chooser's cryptography in a batch of swaps: Table 2 of Tu, Chen and Zhang.

import { randomBytes } from 'node:crypto';

import * as adaptor from '@quorate/sdk/adaptor';
import * as dlc from '@quorate/sdk/adaptor/dlc';
import * as tiny from 'tiny-secp256k1';

import { OURS } from '../support/harness.mjs';

/** Two scalars prove that Z and Y have the same logarithm, in either scheme. */
const PROOF_BYTES = 64;
/** What each value has besides any proof: a header and Z, r and ŝ, or two points and ŝ. */
const BARE_BYTES = { binding: 3 + 33, preSignature: 2 * 32, dlc: 2 * 33 + 32 };

export const packages = [];

const context = new TextEncoder().encode('benchmark');

/** Adds up the time of the chooser's own calls. */
class Clock {
  ms = 0;

  async time(call) {
    const start = performance.now();
    const result = await call();
    this.ms += performance.now() - start;
    return result;
  }
}

function proofsIn(values, bare) {
  const count = values.reduce((sum, { length }) => sum + (length - bare) / PROOF_BYTES, 0);
  if (!Number.isInteger(count)) throw new Error('its encoding has changed');
  return count;
}

function expectTrue(verdict) {
  if (verdict !== true) throw new Error('its result is wrong');
}

/**
 * The calls of packages/swap/src/engine. It keeps the locks of `bindBatch`, and checks each once
 * more only if it `restarts`.
 */
async function withAs2(chooser, legs, restarts = false) {
  const clock = new Clock();
  const { witness, statement } = await clock.time(() => adaptor.createStatement({ context }));
  const common = { statement, context };
  const counterparties = legs.map(({ publicKey }) => publicKey);
  const batch = await clock.time(() =>
    adaptor.bindBatch({ ...common, witness, publicKey: chooser.publicKey, counterparties }),
  );
  const lock = restarts
    ? await clock.time(() => adaptor.check({ ...common, ...chooser, binding: batch.binding }))
    : batch.lock;
  const preSignatures = [];
  for (const [k, { publicKey, secretKey, own, digest }] of legs.entries()) {
    const ours = await clock.time(() =>
      adaptor.preSign({ lock, secretKey: chooser.secretKey, digest: own }),
    );
    const { binding, lock: theirLock } = batch.counterparties[k];
    const preSignature = await adaptor.preSign({ lock: theirLock, secretKey, digest });
    const { signature } = await clock.time(async () => {
      const kept = restarts
        ? await adaptor.check({ ...common, binding, publicKey, witness })
        : theirLock;
      expectTrue(await adaptor.preVerify({ lock: kept, digest, preSignature }));
      return adaptor.adaptRecoverable({ lock: kept, digest, preSignature, witness });
    });
    expectTrue(tiny.verify(digest, publicKey, signature, true));
    expectTrue(await adaptor.preVerify({ lock, digest: own, preSignature: ours }));
    preSignatures.push(ours, preSignature);
  }
  const bindings = [batch, ...batch.counterparties].map(({ binding }) => binding);
  const proofs =
    proofsIn(bindings, BARE_BYTES.binding) + proofsIn(preSignatures, BARE_BYTES.preSignature);
  return { ms: clock.ms, proofs };
}

async function withDlc(chooser, legs) {
  const clock = new Clock();
  const { secretKey: witness, publicKey: point } = await clock.time(adaptor.generateKeyPair);
  const preSignatures = [];
  for (const { publicKey, secretKey, own, digest } of legs) {
    const ours = await clock.time(() =>
      dlc.preSign({ secretKey: chooser.secretKey, digest: own, point }),
    );
    const preSignature = await dlc.preSign({ secretKey, digest, point });
    const signature = await clock.time(async () => {
      expectTrue(await dlc.preVerify({ publicKey, digest, point, preSignature }));
      return dlc.adapt({ preSignature, witness });
    });
    expectTrue(tiny.verify(digest, publicKey, signature, true));
    expectTrue(
      await dlc.preVerify({ publicKey: chooser.publicKey, digest: own, point, preSignature: ours }),
    );
    preSignatures.push(ours, preSignature);
  }
  return { ms: clock.ms, proofs: proofsIn(preSignatures, BARE_BYTES.dlc) };
}

function contender(run, size) {
  return async () => {
    const chooser = await adaptor.generateKeyPair();
    const legs = [];
    while (legs.length < size) {
      const keys = await adaptor.generateKeyPair();
      legs.push({ ...keys, own: randomBytes(32), digest: randomBytes(32) });
    }
    const { ms, proofs } = await run(chooser, legs);
    return { ms, 'ms a leg': ms / size, 'proofs of Z': proofs };
  };
}

export const cases = [1, 10, 100].map((size) => ({
  name: `swap, the chooser of a batch of ${size}`,
  targets: [{ figure: 'proofs of Z', atMost: 1 }],
  prepare: () => ({
    [OURS]: contender(withAs2, size),
    'after a restart': contender((...all) => withAs2(...all, true), size),
    DLC: contender(withDlc, size),
  }),
}));
