// `verifyProofs` against as many calls of `verifyProof`, in CPU time.

import { deriveProof } from '@digitalbazaar/bbs-signatures';
import * as bbs from '@quorate/sdk/bbs';

import { cpuTime, OURS, timed } from '../support/harness.mjs';
import { randomMessages } from '../support/messages.mjs';

const PROOFS = 64;
const MESSAGES = 10;
const DISCLOSE = [0, 1, 2];
const SINGLE = 'single calls';

export const packages = [];

/** What verifies a new proof of a new signature, or with `forge` of other messages than it covers. */
async function claim(keys, forge) {
  const [header, presentationHeader] = randomMessages(2);
  const shared = { ...keys, header, presentationHeader };
  const messages = randomMessages(MESSAGES);
  const signature = await bbs.sign({
    ...shared,
    messages: forge ? messages.toReversed() : messages,
  });
  const held = { ...shared, signature, messages };
  // That prover does not check its signature, so its forgery fails only at the pairing.
  const proof = await (forge
    ? deriveProof({ ...held, ciphersuite: 'BLS12-381-SHA-256', disclosedMessageIndexes: DISCLOSE })
    : bbs.prove({ ...held, disclose: DISCLOSE }));
  return { ...shared, proof, disclosed: new Map(DISCLOSE.map((at) => [at, messages[at]])) };
}

/** The forgeries come first, which is where bisection takes longest to find one. */
async function prepare(forgeries) {
  const keys = await bbs.generateKeyPair();
  const proofs = forgeries > 0 ? Array(forgeries).fill(await claim(keys, true)) : [];
  while (proofs.length < PROOFS) proofs.push(await claim(keys, false));

  async function oneByOne() {
    const verdicts = [];
    for (const options of proofs) verdicts.push(await bbs.verifyProof(options));
    return verdicts;
  }
  const isRight = (verdicts) => proofs.every((_, index) => verdicts[index] === index >= forgeries);
  return {
    [OURS]: timed(() => bbs.verifyProofs(proofs), isRight, { clock: cpuTime }),
    [SINGLE]: timed(oneByOne, isRight, { clock: cpuTime }),
  };
}

export const cases = [
  {
    name: `batch of ${PROOFS} proofs, all valid`,
    targets: [{ against: SINGLE, speedup: 1.8 }],
    prepare: () => prepare(0),
  },
  { name: `batch of ${PROOFS} proofs, one forged`, onRequest: true, prepare: () => prepare(1) },
  {
    name: `batch of ${PROOFS} proofs, all forged`,
    onRequest: true,
    targets: [{ against: SINGLE, atMost: 1.25 }],
    prepare: () => prepare(PROOFS),
  },
];
