// One threshold BBS signature on 10 messages, as time per signer. Dock cannot sign blindly, so it
// stands beside both our plain and our blind issuance.

import { prepareDockCommittee } from '../support/dock-threshold.mjs';
import { OURS } from '../support/harness.mjs';
import { randomMessages } from '../support/messages.mjs';

const MESSAGES = 10;
const SIZE = 3;

export const packages = ['@docknetwork/crypto-wasm-ts'];

const contender = (sign) => async () => {
  const { signerMs, walletMs, bytesPerPeer } = await sign(randomMessages(MESSAGES));
  return { ms: signerMs, walletMs, bytesPerPeer };
};

export const cases = [2, 3].map((threshold) => ({
  name: `threshold signing, per signer, ${threshold} signers`,
  targets: [
    { against: 'dock', speedup: 5 },
    { figure: 'bytesPerPeer', atMost: 48_000 },
  ],
  async prepare() {
    const { prepareCommittee } = await import('../support/threshold.mjs');
    const ours = await prepareCommittee({ threshold, size: SIZE });
    const dock = await prepareDockCommittee({ threshold, size: SIZE, messageCount: MESSAGES });
    return {
      [OURS]: contender((messages) => ours.sign({ messages, hidden: [] })),
      [`${OURS}, blind`]: contender((messages) => ours.sign({ messages, hidden: [0] })),
      dock: contender(dock.sign),
    };
  },
}));
