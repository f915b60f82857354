// Dock's presentation of a BBS signature with a range proof, through its composite proofs. These lie
// beneath its credential API and skip that one's JSON and schema work.

import { randomBytes } from 'node:crypto';

import dock from '@docknetwork/crypto-wasm-ts';

const label = new TextEncoder().encode('benchmark credential');

const RANGE_PROOFS = {
  // Bulletproofs++. The prover panics with any base and width tried but the default 2 and 64.
  bulletproofs: { Params: dock.BoundCheckBppParams, kind: 'boundCheckBpp' },
  // Signed digits, after Camenisch, Chaabouni and shelat. Whoever makes its parameters can forge.
  digits: { Params: dock.BoundCheckSmcParams, kind: 'boundCheckSmc' },
};

/**
 * `values` are signed, those at `disclose` are shown, and the whole number at `range.position` is
 * proved to be at least `range.min` and below `range.max`.
 */
export async function prepareDockPresentation({ values, disclose, range }, rangeProof) {
  await dock.initializeWasm();
  const encode = (value) =>
    typeof value === 'number'
      ? dock.BBSSignature.encodePositiveNumberForSigning(value)
      : dock.BBSSignature.encodeMessageForSigningConstantTime(
          new TextEncoder().encode(String(value)),
        );
  const messages = values.map(encode);
  const params = dock.BBSSignatureParams.generate(messages.length, label);
  const { secretKey, publicKey } = dock.BBSKeypair.generate(params);
  const signature = dock.BBSSignature.generate(messages, secretKey, params, false);
  const pick = (shown) =>
    new Map([...messages.entries()].filter(([k]) => disclose.includes(k) === shown));

  const { Params, kind } = RANGE_PROOFS[rangeProof];
  const rangeParams = new Params(label).decompress();
  const equality = new dock.WitnessEqualityMetaStatement();
  equality.addWitnessRef(0, range.position);
  equality.addWitnessRef(1, 0);
  const specify = (signed) => {
    const links = new dock.MetaStatements();
    links.addWitnessEquality(equality);
    const bounded = dock.Statement[kind](range.min, range.max, rangeParams);
    return new dock.QuasiProofSpec(new dock.Statements([signed, bounded]), links);
  };
  const prover = specify(dock.Statement.bbsSignatureProverConstantTime(params, pick(true), false));
  const verifier = specify(
    dock.Statement.bbsSignatureVerifierConstantTime(params, publicKey, pick(true), false),
  );
  const witnesses = new dock.Witnesses([
    dock.Witness.bbsSignatureConstantTime(signature, pick(false), false),
    dock.Witness[kind](messages[range.position]),
  ]);
  return {
    request: () => randomBytes(32),
    present: (nonce) =>
      dock.CompositeProof.generateUsingQuasiProofSpec(prover, witnesses, nonce).value,
    verify: (proof, nonce) =>
      new dock.CompositeProof(proof).verifyUsingQuasiProofSpec(verifier, nonce).verified,
    readdress: (proof) => proof,
    sizes: (proof) => ({ proofBytes: proof.length }),
  };
}
