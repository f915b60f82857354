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

function casesFor(count) {
  const messages = randomMessages(count);
  const prepared = {};
  const race = (title, ours, theirs, peers) => ({
    name: `bbs ${title}, ${count} messages`,
    // To lead the fastest peer is to lead each.
    targets: peers.map((against) => ({ against, speedup: ours.startsWith('verify') ? 6.5 : 4.5 })),
    async prepare() {
      for (const name of [OURS, ...peers]) prepared[name] ??= await contenders(name, messages);
      const entries = peers.map((name) => [name, prepared[name][theirs]]);
      return { [OURS]: prepared[OURS][ours], ...Object.fromEntries(entries) };
    },
  });
  const peers = Object.keys(libraries).filter((name) => name !== OURS);
  return [
    ...['sign', 'verify', 'prove', 'verifyProof'].map((call) => race(call, call, call, peers)),
    // Our prover checks a signature that it has not yet seen verify. The peers never do here, so
    // only the fastest of their provers runs again.
    race('prove, unseen signature', 'proveUnseen', 'prove', ['pairing-crypto']),
  ];
}

export const cases = [10, 100].flatMap(casesFor);
