// BBS with a single signer, through each library's public API.

import { libraries } from '../support/bbs-libraries.mjs';
import { OURS, timed } from '../support/harness.mjs';
import { randomMessages } from '../support/messages.mjs';

const DISCLOSED = 3;

export const packages = [
  '@mattrglobal/pairing-crypto',
  '@docknetwork/crypto-wasm-ts',
  '@digitalbazaar/bbs-signatures',
];

/** One library's contender for each operation. */
async function contenders(name, messages) {
  const { sign, verify, prove, verifyProof } = await libraries[name](messages.length);
  const disclosed = new Map(messages.slice(0, DISCLOSED).entries());
  const signature = await sign(messages);
  const proof = await prove(signature, messages, disclosed);

  // The verifiers judge every result, so first see that they can say no.
  const altered = messages.with(0, new Uint8Array(32));
  const lie = new Map(disclosed).set(0, altered[0]);
  if ((await verify(signature, altered)) || (await verifyProof(proof, lie))) {
    throw new Error(`${name} accepts a message that was not signed.`);
  }

  const accepted = (verdict) => verdict;
  return {
    sign: timed(
      () => sign(messages),
      (result) => verify(result, messages),
    ),
    verify: timed(() => verify(signature, messages), accepted),
    prove: timed(
      () => prove(signature, messages, disclosed),
      (result) => verifyProof(result, disclosed),
    ),
    verifyProof: timed(() => verifyProof(proof, disclosed), accepted),
    async proveUnseen() {
      const fresh = messages.with(-1, randomMessages(1)[0]);
      const unseen = await sign(fresh);
      const run = () => prove(unseen, fresh, disclosed);
      return timed(run, (result) => verifyProof(result, disclosed))();
    },
  };
}

function casesFor(count, targets) {
  const messages = randomMessages(count);
  const prepared = {};
  return ['sign', 'verify', 'prove', 'verifyProof'].map((operation) => ({
    name: `bbs ${operation}, ${count} messages`,
    targets,
    async prepare() {
      const names = Object.keys(libraries);
      for (const name of names) prepared[name] ??= await contenders(name, messages);
      const entries = names.map((name) => [name, prepared[name][operation]]);
      // Our prover checks a signature that it has not yet seen verify. The peers never do here.
      if (operation === 'prove') entries.push([`${OURS}, unseen`, prepared[OURS].proveUnseen]);
      return Object.fromEntries(entries);
    },
  }));
}

export const cases = [
  ...casesFor(10, [{ against: 'pairing-crypto', speedup: 2 }]),
  ...casesFor(100, []),
];
