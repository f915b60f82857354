// A presentation with an age proof. Ours also proves that the credential has not expired, without
// showing when it will; Dock's does not.

import { prepareDockPresentation } from '../support/dock-presentation.mjs';
import { OURS } from '../support/harness.mjs';
import { contenders, expectRefusals, forDock } from '../support/id-card.mjs';

export const packages = ['@docknetwork/crypto-wasm-ts'];

async function prepareLibraries() {
  const { plainCard, preparePresentation } = await import('../support/presentation.mjs');
  const card = await plainCard();
  return expectRefusals({
    [OURS]: preparePresentation(card),
    [`${OURS}, version 1`]: preparePresentation(card, { released: true }),
    dock: await prepareDockPresentation(forDock, 'bulletproofs'),
    'dock, set-up': await prepareDockPresentation(forDock, 'digits'),
  });
}

let prepared;

export const cases = ['make', 'verify'].map((step) => ({
  name: `presentation with an age proof, ${step}`,
  targets: [
    { against: 'dock', speedup: step === 'make' ? 30 : 20 },
    ...(step === 'make' ? [{ figure: 'bytes', atMost: 3000 }] : []),
  ],
  prepare: async () => contenders(await (prepared ??= prepareLibraries()), step),
}));
