// Four BBS libraries behind one interface. Each function makes its keys for `count` messages and
// resolves to `{ sign, verify, prove, verifyProof }`, which take and return bytes. `disclosed` is a
// Map from position to message.

import { createRequire } from 'node:module';

import * as bazaar from '@digitalbazaar/bbs-signatures';
import dock from '@docknetwork/crypto-wasm-ts';
import mattr from '@mattrglobal/pairing-crypto';
import * as ours from '@quorate/sdk/bbs';

import { OURS } from './harness.mjs';

const header = new TextEncoder().encode('benchmark credential');
const presentationHeader = new TextEncoder().encode('benchmark nonce');

async function quorate() {
  const { secretKey, publicKey } = await ours.generateKeyPair();
  const signed = { publicKey, header };
  const shown = { ...signed, presentationHeader };
  return {
    sign: (messages) => ours.sign({ ...signed, secretKey, messages }),
    verify: (signature, messages) => ours.verify({ ...signed, signature, messages }),
    prove: (signature, messages, disclosed) =>
      ours.prove({ ...shown, signature, messages, disclose: [...disclosed.keys()] }),
    verifyProof: (proof, disclosed) => ours.verifyProof({ ...shown, proof, disclosed }),
  };
}

async function pairingCrypto() {
  const { __wasm } = createRequire(import.meta.url)(
    '@mattrglobal/pairing-crypto/lib/wasm_module.js',
  );
  if (!(__wasm?.memory instanceof WebAssembly.Memory)) {
    throw new Error('pairing-crypto is not running as WebAssembly, so its times do not compare.');
  }
  const bbs = mattr.bbs.bls12381_sha256;
  const { secretKey, publicKey } = await bbs.generateKeyPair({
    ikm: crypto.getRandomValues(new Uint8Array(32)),
    keyInfo: header,
  });
  const signed = { publicKey, header };
  const shown = { ...signed, presentationHeader };
  return {
    sign: (messages) => bbs.sign({ ...signed, secretKey, messages }),
    verify: async (signature, messages) =>
      (await bbs.verify({ ...signed, signature, messages })).verified,
    prove: (signature, all, disclosed) => {
      const messages = all.map((value, position) => ({ value, reveal: disclosed.has(position) }));
      return bbs.deriveProof({ ...shown, signature, messages, verifySignature: false });
    },
    verifyProof: async (proof, disclosed) => {
      const messages = Object.fromEntries(disclosed);
      return (await bbs.verifyProof({ ...shown, proof, messages })).verified;
    },
  };
}

async function dockNetwork(count) {
  await dock.initializeWasm();
  const params = dock.BBSSignatureParams.generate(count, header);
  const { secretKey, publicKey } = dock.BBSKeypair.generate(params);
  const challenge = (party, disclosed) => {
    const contribution = party.challengeContribution(params, true, disclosed);
    return dock.bytesToChallenge(Buffer.concat([contribution, presentationHeader]));
  };
  return {
    sign: (messages) => dock.BBSSignature.generate(messages, secretKey, params, true).value,
    verify: (signature, messages) =>
      new dock.BBSSignature(signature).verify(messages, publicKey, params, true).verified,
    prove: (signature, messages, disclosed) => {
      const witness = [messages, new dock.BBSSignature(signature), params, true];
      const revealed = new Set(disclosed.keys());
      const prover = dock.BBSPoKSignatureProtocol.initialize(...witness, undefined, revealed);
      return prover.generateProof(challenge(prover, disclosed)).value;
    },
    verifyProof: (bytes, disclosed) => {
      const proof = new dock.BBSPoKSigProof(bytes);
      return proof.verify(challenge(proof, disclosed), publicKey, params, true, disclosed).verified;
    },
  };
}

async function digitalBazaar() {
  const ciphersuite = 'BLS12-381-SHA-256';
  const { secretKey, publicKey } = await bazaar.generateKeyPair({ ciphersuite });
  const signed = { ciphersuite, publicKey, header };
  const shown = (disclosed) => ({
    ...signed,
    presentationHeader,
    disclosedMessageIndexes: [...disclosed.keys()],
    disclosedMessages: [...disclosed.values()],
  });
  return {
    sign: (messages) => bazaar.sign({ ...signed, secretKey, messages }),
    verify: (signature, messages) => bazaar.verifySignature({ ...signed, signature, messages }),
    prove: (signature, messages, disclosed) =>
      bazaar.deriveProof({ ...shown(disclosed), signature, messages }),
    verifyProof: (proof, disclosed) => bazaar.verifyProof({ ...shown(disclosed), proof }),
  };
}

export const libraries = {
  [OURS]: quorate,
  'pairing-crypto': pairingCrypto,
  dock: dockNetwork,
  'digital-bazaar': digitalBazaar,
};
