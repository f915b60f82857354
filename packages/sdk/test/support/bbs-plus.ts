// Checks of a BBS+ signature that share no code with ours: the equation of Algorithm 2.3 in
// "Threshold BBS+ Signatures" on @noble/curves, and Dock's verifier. Both take the paper's G1 to
// be P1 + domain * Q1, and derive the generators here, as docs/signatures.md describes them.

import dock from '@docknetwork/crypto-wasm-ts';
import {
  expand_message_xmd,
  expand_message_xof,
  hash_to_field,
} from '@noble/curves/abstract/hash-to-curve.js';
import { bls12_381 } from '@noble/curves/bls12-381.js';
import {
  asciiToBytes,
  bytesToNumberBE,
  concatBytes,
  numberToBytesBE,
  numberToBytesLE,
} from '@noble/curves/utils.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { shake256 } from '@noble/hashes/sha3.js';

const { G1, G2, fields, pairing } = bls12_381;

const SUITES = {
  'BLS12-381-SHA-256': {
    id: 'BBS_BLS12381G1_XMD:SHA-256_SSWU_RO_',
    hashing: { expand: 'xmd', hash: sha256 },
    expand: (message, tag) => expand_message_xmd(message, tag, 48, sha256),
  },
  'BLS12-381-SHAKE-256': {
    id: 'BBS_BLS12381G1_XOF:SHAKE-256_SSWU_RO_',
    hashing: { expand: 'xof', hash: shake256 },
    expand: (message, tag) => expand_message_xof(message, tag, 48, 128, shake256),
  },
};

const integer = (value) => numberToBytesBE(value, 8);

function createGenerators({ expand, hashing }, apiId, seed, count) {
  const seedTag = `${apiId}SIG_GENERATOR_SEED_`;
  const options = {
    ...hashing,
    DST: `${apiId}SIG_GENERATOR_DST_`,
    p: fields.Fp.ORDER,
    m: 1,
    k: 128,
  };
  let state = expand(asciiToBytes(apiId + seed), seedTag);
  return Array.from({ length: count }, (_, index) => {
    state = expand(concatBytes(state, integer(index + 1)), seedTag);
    const [u, v] = hash_to_field(state, 2, options).map(([element]) => G1.mapToCurve(element));
    return u.add(v);
  });
}

/** The paper's symbols for one signature. */
function symbols({ publicKey, signature, messages, header = new Uint8Array(), suite: name }) {
  if (signature.length !== 112) throw new Error('A BBS+ signature has 112 bytes.');
  const suite = SUITES[name ?? 'BLS12-381-SHA-256'];
  const apiId = `${suite.id}H2G_HM2S_QUORATE_BBS_PLUS_`;
  const hash = (bytes, tag) => fields.Fr.create(bytesToNumberBE(suite.expand(bytes, apiId + tag)));
  const [P1] = createGenerators(suite, `${suite.id}H2G_HM2S_`, 'BP_MESSAGE_GENERATOR_SEED', 1);
  const [Q1, ...H] = createGenerators(suite, apiId, 'MESSAGE_GENERATOR_SEED', messages.length + 2);
  const points = [Q1, ...H].map((point) => point.toBytes());
  const tail = [asciiToBytes(apiId), integer(header.length), header];
  const domain = hash(concatBytes(publicKey, integer(H.length), ...points, ...tail), 'H2S_');
  return {
    base: P1.add(Q1.multiply(domain)),
    H,
    m: messages.map((message) => hash(message, 'MAP_MSG_TO_SCALAR_AS_HASH_')),
    A: signature.slice(0, 48),
    e: bytesToNumberBE(signature.subarray(48, 80)),
    s: bytesToNumberBE(signature.subarray(80)),
  };
}

/** Takes the options of `verify`: `{ publicKey, signature, messages, header?, suite? }`. */
export function nobleAccepts(options) {
  const { base, H, m, A, e, s } = symbols(options);
  const B = [s, ...m].reduce((sum, value, index) => sum.add(H[index].multiplyUnsafe(value)), base);
  const shiftedKey = G2.Point.fromBytes(options.publicKey).add(G2.Point.BASE.multiply(e));
  return fields.Fp12.eql(pairing(G1.Point.fromBytes(A), shiftedKey), pairing(B, G2.Point.BASE));
}

/** Takes the same options, with at least one message. */
export async function dockAccepts(options) {
  await dock.initializeWasm();
  const { base, H, m, A, e, s } = symbols(options);
  const [h_0, ...h] = H.map((point) => point.toBytes());
  const g2 = G2.Point.BASE.toBytes();
  const parameters = new dock.BBSPlusSignatureParamsG1({ g1: base.toBytes(), g2, h_0, h });
  const scalar = (value) => numberToBytesLE(value, 32);
  const signature = new dock.BBSPlusSignatureG1(concatBytes(A, scalar(e), scalar(s)));
  const key = new dock.BBSPlusPublicKeyG2(options.publicKey);
  return signature.verify(m.map(scalar), key, parameters, false).verified;
}
