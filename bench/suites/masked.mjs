// Strong blindness and the VRF with 2 of 3 issuers, as the wallet's time. No peer offers either, so
// pairing-crypto's verification of 10 messages is the yardstick for the machine.

import { libraries } from '../support/bbs-libraries.mjs';
import { OURS, timed } from '../support/harness.mjs';
import { randomMessages } from '../support/messages.mjs';

const MESSAGES = 10;
const YARDSTICK = 'pairing-crypto';

export const packages = ['@mattrglobal/pairing-crypto'];

const contender = (run) => async () => {
  const { walletMs, signerMs, bytesToSigner, bytesFromSigner } = await run(
    randomMessages(MESSAGES),
  );
  return { ms: walletMs, signerMs, bytesToSigner, bytesFromSigner };
};

async function yardstick() {
  const { sign, verify } = await libraries[YARDSTICK](MESSAGES);
  const messages = randomMessages(MESSAGES);
  const signature = await sign(messages);
  return timed(
    () => verify(signature, messages),
    (verdict) => verdict,
  );
}

const benchmark = (name, atMost, contenders) => ({
  name: `${name}, wallet, 2 signers`,
  targets: [
    { against: YARDSTICK, atMost },
    { figure: 'ms', atMost: 300 },
  ],
  async prepare() {
    const { prepareCommittee } = await import('../support/threshold.mjs');
    const committee = await prepareCommittee({ threshold: 2, size: 3 });
    return { ...contenders(committee), [YARDSTICK]: await yardstick() };
  },
});

export const cases = [
  benchmark('strong blindness', 2.3, ({ sign }) => ({
    [OURS]: contender((messages) => sign({ messages, hidden: [0], hideSignature: true })),
    [`${OURS}, weak`]: contender((messages) => sign({ messages, hidden: [0] })),
  })),
  benchmark('oblivious vrf', 14, ({ evaluate }) => ({
    [OURS]: contender(([input]) => evaluate(input)),
  })),
];
