// Threshold BBS on 10 messages, as time per issuer: setting up a committee, and one signature. Dock
// cannot sign blindly, so it stands beside both our plain and our blind issuance.

import { prepareDockCommittee } from '../support/dock-threshold.mjs';
import { OURS } from '../support/harness.mjs';
import { randomMessages } from '../support/messages.mjs';

const MESSAGES = 10;
const SIZE = 3;

export const packages = ['@docknetwork/crypto-wasm-ts'];

async function prepareOurs(threshold, build = 'WebAssembly') {
  const { backends } = await import('../support/backends.mjs');
  const { prepareCommittee } = await import('../support/threshold.mjs');
  return prepareCommittee({ threshold, size: SIZE, backend: backends[build] });
}

const prepareDock = (threshold) =>
  prepareDockCommittee({ threshold, size: SIZE, messageCount: MESSAGES });

const contender = (sign) => async () => {
  const { signerMs, walletMs, bytesPerPeer } = await sign(randomMessages(MESSAGES));
  return { ms: signerMs, walletMs, bytesPerPeer };
};

const signing = (threshold) => ({
  name: `threshold signing, per signer, ${threshold} signers`,
  targets: [
    { against: 'dock', speedup: 10 },
    { figure: 'bytesPerPeer', atMost: 48_000 },
  ],
  async prepare() {
    const [ours, dock] = [await prepareOurs(threshold), await prepareDock(threshold)];
    return {
      [OURS]: contender((messages) => ours.sign({ messages, hidden: [] })),
      [`${OURS}, blind`]: contender((messages) => ours.sign({ messages, hidden: [0] })),
      dock: contender(dock.sign),
    };
  },
});

const natively = (threshold) => ({
  name: `native threshold signing, per signer, ${threshold} signers`,
  targets: [{ against: `${OURS}, WebAssembly`, speedup: 2.5 }],
  async prepare() {
    const [native, wasm] = [await prepareOurs(threshold, 'Native'), await prepareOurs(threshold)];
    return {
      [OURS]: contender((messages) => native.sign({ messages })),
      [`${OURS}, WebAssembly`]: contender((messages) => wasm.sign({ messages })),
    };
  },
});

// Each new committee must then make a valid signature, off the clock.
const settingUp = {
  name: 'threshold setup, per issuer, 2 of 3',
  targets: [{ against: 'dock', speedup: 3 }],
  prepare: async () => ({
    async [OURS]() {
      const { setup, sign } = await prepareOurs(2);
      await sign({ messages: randomMessages(MESSAGES) });
      return { ms: setup.ms, keysMs: setup.keysMs, otMs: setup.otMs };
    },
    async dock() {
      const { setup, sign } = await prepareDock(2);
      sign(randomMessages(MESSAGES));
      return setup;
    },
  }),
};

export const cases = [signing(2), signing(3), natively(2), natively(3), settingUp];
