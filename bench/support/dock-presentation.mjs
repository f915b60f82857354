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
 * proved to be at least `range.min` and below `range.max`. With an `accumulator` of
 * dock-accumulator.mjs, its member is signed too, and proved to be in it.
 */
export async function prepareDockPresentation(
  { values, disclose, range },
  rangeProof,
  accumulator,
) {
  await dock.initializeWasm();
  const encode = (value) =>
    typeof value === 'number'
      ? dock.BBSSignature.encodePositiveNumberForSigning(value)
      : dock.BBSSignature.encodeMessageForSigningConstantTime(
          new TextEncoder().encode(String(value)),
        );
  const messages = [...values.map(encode), ...(accumulator ? [accumulator.member] : [])];
  const params = dock.BBSSignatureParams.generate(messages.length, label);
  const { secretKey, publicKey } = dock.BBSKeypair.generate(params);
  const signature = dock.BBSSignature.generate(messages, secretKey, params, false);
  const pick = (shown) =>
    new Map([...messages.entries()].filter(([k]) => disclose.includes(k) === shown));

  const { Params, kind } = RANGE_PROOFS[rangeProof];
  const rangeParams = new Params(label).decompress();
  const specify = (signed) => {
    const statements = [signed, dock.Statement[kind](range.min, range.max, rangeParams)];
    if (accumulator) statements.push(accumulator.statement);
    const links = new dock.MetaStatements();
    for (const [k, position] of [range.position, values.length].entries()) {
      if (!statements[k + 1]) break;
      const equality = new dock.WitnessEqualityMetaStatement();
      equality.addWitnessRef(0, position);
      equality.addWitnessRef(k + 1, 0);
      links.addWitnessEquality(equality);
    }
    return new dock.QuasiProofSpec(new dock.Statements(statements), links);
  };
  const prover = specify(dock.Statement.bbsSignatureProverConstantTime(params, pick(true), false));
  const verifier = specify(
    dock.Statement.bbsSignatureVerifierConstantTime(params, publicKey, pick(true), false),
  );
  const fixed = [
    dock.Witness.bbsSignatureConstantTime(signature, pick(false), false),
    dock.Witness[kind](messages[range.position]),
  ];
  const witnesses = () =>
    new dock.Witnesses([...fixed, ...(accumulator ? [accumulator.witness()] : [])]);
  return {
    request: () => randomBytes(32),
    present: (nonce) =>
      dock.CompositeProof.generateUsingQuasiProofSpec(prover, witnesses(), nonce).value,
    verify: (proof, nonce) =>
      new dock.CompositeProof(proof).verifyUsingQuasiProofSpec(verifier, nonce).verified,
    readdress: (proof) => proof,
    sizes: (proof) => ({ proofBytes: proof.length }),
  };
}
