// Adaptor signatures through the public API: the comparison in section 5 of Tu, Chen and Zhang, and
// the Schnorr scheme beside plain BIP 340.

import { randomBytes } from 'node:crypto';

import { p256 } from '@noble/curves/nist.js';
import * as adaptor from '@quorate/sdk/adaptor';
import * as dlc from '@quorate/sdk/adaptor/dlc';
import * as schnorr from '@quorate/sdk/adaptor/schnorr';
import * as tiny from 'tiny-secp256k1';

import { cpuTime, OURS, wallTime } from '../support/harness.mjs';

const TINY = 'tiny-secp256k1';
/** Calls per sample. Each has its own digest, and where locks are new, its own lock. */
const BATCH = 8;
/** More uses than a lock needs to get its tables. */
const PREPARING_USES = 16;

export const packages = [TINY];

const context = new TextEncoder().encode('benchmark');
const equal = (left, right) => Buffer.compare(left, right) === 0;

async function times(count, make) {
  const made = [];
  for (let index = 0; index < count; index++) made.push(await make(index));
  return made;
}

/** A contender that times `run` on a batch of inputs. The rest is off the clock. */
function batched(makeInputs, run, isRight, clock = wallTime) {
  return async () => {
    const inputs = await makeInputs();
    const results = [];
    const start = clock();
    for (const input of inputs) {
      // A synchronous peer does not pay for a promise.
      const result = run(input);
      results.push(result instanceof Promise ? await result : result);
    }
    const ms = (clock() - start) / inputs.length;
    for (const [index, result] of results.entries()) {
      if ((await isRight(result, inputs[index])) !== true) throw new Error('its result is wrong');
    }
    return results[0] instanceof Uint8Array ? { ms, bytes: results[0].length } : { ms };
  };
}

/** Whether a library other than ours accepts an ECDSA signature. */
function isSignature(signature, { curve, digest, publicKey }) {
  return curve === 'P-256'
    ? p256.verify(signature, digest, publicKey, { prehash: false })
    : tiny.verify(digest, publicKey, signature, true);
}

async function parties(curve) {
  const keys = await adaptor.generateKeyPair({ curve });
  return { curve, context, ...keys, ...(await adaptor.createStatement({ curve, context })) };
}

const bindAs1 = (all) => adaptor.bind({ ...all, witness: undefined });
const bindAs2 = (all) => adaptor.bind({ ...all, secretKey: undefined });
const check = (all) => adaptor.check({ ...all, witness: undefined, secretKey: undefined });
const withDigest = (all) => ({ ...all, digest: randomBytes(32) });

/** Uses a lock for one pre-signature, and sees that it holds for its own digest alone. */
async function use(all) {
  const signed = withDigest(all);
  signed.preSignature = await adaptor.preSign(signed);
  if (await adaptor.preVerify(withDigest(signed))) throw new Error('it accepts a wrong digest');
}

/** Inputs that share one lock, which has its tables. */
async function preparedLock(curve, bind, options) {
  const all = await parties(curve);
  const lock = await check({ ...all, binding: await bind(all) });
  await times(PREPARING_USES, () => use({ ...all, lock }));
  return () => times(BATCH, () => withDigest({ ...all, lock, ...options }));
}

/** Inputs with a new AS2 lock each, used `uses` times: too few for a table. */
async function newLocks(curve, uses) {
  const chooser = await parties(curve);
  return async () => {
    const signers = await times(BATCH, () => adaptor.generateKeyPair({ curve }));
    const counterparties = signers.map(({ publicKey }) => publicKey);
    const batch = await adaptor.bindBatch({ ...chooser, secretKey: undefined, counterparties });
    return times(BATCH, async (index) => {
      const all = { ...chooser, ...signers[index], lock: batch.counterparties[index].lock };
      await times(uses, () => use(all));
      return withDigest(all);
    });
  };
}

/** Inputs for the DLC scheme and for plain ECDSA. */
async function bareKeys() {
  const [signer, chooser] = await times(2, () => adaptor.generateKeyPair());
  const all = { ...signer, witness: chooser.secretKey, point: chooser.publicKey };
  return () => times(BATCH, () => withDigest(all));
}

/** The inputs of `makeInputs`, each with the result of `make` under `name`. */
const adding = (makeInputs, name, make) => async () => {
  const inputs = await makeInputs();
  for (const input of inputs) input[name] = await make(input);
  return inputs;
};

const accepted = (verdict) => verdict;

/** A contender for each online operation of `api`. */
function online(api, inputs) {
  const preSigned = adding(inputs, 'preSignature', api.preSign);
  const completes = async (preSignature, all) =>
    isSignature(await api.adapt({ ...all, preSignature }), all);
  const isWitness = (witness, all) => equal(witness, all.witness);
  return {
    'pre-sign': batched(inputs, api.preSign, completes),
    'pre-verify': batched(preSigned, api.preVerify, accepted),
    adapt: batched(preSigned, api.adapt, isSignature),
    extract: batched(adding(preSigned, 'signature', api.adapt), api.extract, isWitness),
  };
}

/** The plain ECDSA operation that corresponds to each of ours. */
function plain(inputs) {
  const sign = ({ digest, secretKey }) => tiny.sign(digest, secretKey);
  const verify = ({ digest, publicKey, signature }) => tiny.verify(digest, publicKey, signature);
  return {
    'pre-sign': batched(inputs, sign, isSignature),
    'pre-verify': batched(adding(inputs, 'signature', sign), verify, accepted),
  };
}

async function offline(curve) {
  const all = await parties(curve);
  const inputs = () => times(2, () => ({ ...all }));
  const checks = async (binding) => (await check({ ...all, binding })).curve === curve;
  const bound = adding(inputs, 'binding', bindAs2);
  const signs = async (lock) => {
    const signed = withDigest({ ...all, lock });
    const preSignature = await adaptor.preSign(signed);
    return isSignature(await adaptor.adapt({ ...signed, preSignature }), signed);
  };
  const create = async () => (await adaptor.createStatement({ curve, context })).statement;
  const binds = async (statement) => (await bindAs1({ ...all, statement })).length > 0;
  return {
    [OURS]: batched(inputs, bindAs2, checks),
    'bind, AS1': batched(inputs, bindAs1, checks),
    'create statement': batched(inputs, create, binds),
    check: batched(bound, check, signs),
  };
}

/** Ours is AS2 in every case. Peers exist only on secp256k1, so only it has targets. */
function casesOn(curve) {
  const hasPeers = curve === 'secp256k1';
  const compare = (operation, state, ours, targets) => ({
    name: `adaptor ${curve} ${operation}, ${state}`,
    targets: hasPeers ? targets : [],
    async prepare() {
      const contenders = {};
      for (const [name, inputs] of Object.entries(ours)) {
        contenders[name] = online(adaptor, await inputs())[operation];
      }
      if (!hasPeers) return contenders;
      const keys = await bareKeys();
      const ecdsa = plain(keys)[operation];
      return { ...contenders, DLC: online(dlc, keys)[operation], ...(ecdsa && { [TINY]: ecdsa }) };
    },
  });
  const as2 = { [OURS]: () => preparedLock(curve, bindAs2) };
  const prepared = {
    ...as2,
    AS1: () => preparedLock(curve, bindAs1),
    'ECDSA-AS': () => preparedLock(curve, bindAs1, { selfContained: true }),
  };
  const unprepared = { [OURS]: () => newLocks(curve, 1) };
  const firstUse = { ...unprepared, 'first use': () => newLocks(curve, 0) };
  const nearVerify = [{ against: TINY, atMost: 1.25 }];
  return [
    { name: `adaptor ${curve} bind and other offline steps`, prepare: () => offline(curve) },
    compare('pre-sign', 'unprepared lock', firstUse, [{ against: 'DLC', atMost: 0.43 }]),
    compare('pre-sign', 'prepared lock', prepared, [{ against: TINY, atMost: 1 }]),
    compare('pre-verify', 'unprepared lock', unprepared, nearVerify),
    compare('pre-verify', 'prepared lock', prepared, nearVerify),
    compare('adapt', 'witness checked', as2, []),
    compare('extract', 'witness checked', as2, []),
  ];
}

/** Every call has a new key and point, so that neither side can gain by remembering one. */
function schnorrInputs() {
  return times(4 * BATCH, async () => {
    const [signer, chooser] = await times(2, () => adaptor.generateKeyPair());
    const keys = { secretKey: signer.secretKey, publicKey: signer.publicKey.slice(1) };
    return withDigest({ ...keys, witness: chooser.secretKey, point: chooser.publicKey });
  });
}

function schnorrCases() {
  const onCpu = (inputs, run, isRight) => batched(inputs, run, isRight, cpuTime);
  // The peer's randomness is drawn off the clock, and ours on it.
  const aux = randomBytes(32);
  const sign = ({ digest, secretKey }) => tiny.signSchnorr(digest, secretKey, aux);
  const verifies = (signature, all) => tiny.verifySchnorr(all.digest, all.publicKey, signature);
  const completes = async (preSignature, all) =>
    verifies(await schnorr.adapt({ ...all, preSignature }), all);
  const preSigned = adding(schnorrInputs, 'preSignature', schnorr.preSign);
  const adapted = adding(preSigned, 'signature', schnorr.adapt);
  return [
    {
      name: 'adaptor Schnorr pre-sign',
      targets: [{ against: TINY, atMost: 1 }],
      prepare: () => ({
        [OURS]: onCpu(schnorrInputs, schnorr.preSign, completes),
        [TINY]: onCpu(schnorrInputs, sign, verifies),
      }),
    },
    {
      name: 'adaptor Schnorr pre-verify and other steps',
      prepare: () => ({
        [OURS]: onCpu(preSigned, schnorr.preVerify, accepted),
        [TINY]: onCpu(adapted, (all) => verifies(all.signature, all), accepted),
        adapt: onCpu(preSigned, schnorr.adapt, verifies),
        extract: onCpu(adapted, schnorr.extract, (witness, all) => equal(witness, all.witness)),
      }),
    },
  ];
}

export const cases = [...['secp256k1', 'P-256'].flatMap(casesOn), ...schnorrCases()];
