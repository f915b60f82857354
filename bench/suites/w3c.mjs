// Deriving and verifying a W3C credential that discloses two of five attributes. Both libraries
// derive from the same base credential, and each result is checked by the one that made it.

import { randomBytes } from 'node:crypto';

import { OURS } from '../support/harness.mjs';
import { contenders, definition, expectRefusals, question } from '../support/id-card.mjs';

export const packages = ['@digitalbazaar/bbs-2023-cryptosuite'];

const PEER = 'digital bazaar';

async function prepareLibraries() {
  const { deriveW3c, exportW3c, verifyW3c } = await import('@quorate/sdk/w3c');
  const { plainCard } = await import('../support/presentation.mjs');
  const peer = await import('../support/digital-bazaar-w3c.mjs');
  const { wallet, file } = await plainCard({ ...definition, w3c: true });
  const [{ id }, { disclose }] = [(await wallet.credentials())[0], question];
  const base = await exportW3c({ wallet, credential: id });
  const common = {
    request: () => new Uint8Array(randomBytes(32)),
    readdress: (derived) => derived,
    sizes: (derived) => ({ jsonBytes: JSON.stringify(derived).length }),
  };
  return expectRefusals({
    [OURS]: {
      ...common,
      present: (presentationHeader) =>
        deriveW3c({ wallet, credential: id, disclose, presentationHeader }),
      verify: (credential, presentationHeader) =>
        verifyW3c({ credential, trust: [file], presentationHeader }).then(
          (attributes) => disclose.every((name) => name in attributes),
          (error) => (error.code === 'invalid-proof' ? false : Promise.reject(error)),
        ),
    },
    [PEER]: {
      ...common,
      present: (header) => peer.derive(base, disclose, header),
      verify: peer.verify,
    },
  });
}

let prepared;

export const cases = ['make', 'verify'].map((step) => ({
  name: `w3c credential, ${step === 'make' ? 'derive' : step}`,
  budgetMs: 4000,
  targets: [{ against: PEER, speedup: 25 }],
  prepare: async () => contenders(await (prepared ??= prepareLibraries()), step),
}));
