// What revocation and tickets add to the presentation with an age proof. Dock's holder proves that
// it is in an accumulator, and must first bring its witness up to date.

import { randomUUID } from 'node:crypto';

import { prepareDockAccumulator } from '../support/dock-accumulator.mjs';
import { prepareDockPresentation } from '../support/dock-presentation.mjs';
import { OURS } from '../support/harness.mjs';
import { contenders, expectRefusals, forDock } from '../support/id-card.mjs';

export const packages = ['@docknetwork/crypto-wasm-ts'];

/** The targets are set against the presentation of release 0.1.0. */
const PLAIN = 'plain, version 1';
const once = (prepare, prepared) => () => (prepared ??= prepare());

const ours = once(async () => {
  const { plainCard, preparePresentation } = await import('../support/presentation.mjs');
  const { prepareRevocation } = await import('../support/revocation.mjs');
  const [plain, { card, publish }] = [await plainCard(), await prepareRevocation()];
  return {
    plain: (options) => preparePresentation(plain, options),
    async listing(listed) {
      const { revocation, buildMs } = await publish(listed);
      const library = preparePresentation(card, { revocation });
      return { ...library, sizes: (...given) => ({ ...library.sizes(...given), buildMs }) };
    },
  };
});

const besideDock = once(async () => {
  const { plain, listing } = await ours();
  const behind = await prepareDockAccumulator(10_000);
  const dock = (missed) => prepareDockPresentation(forDock, 'bulletproofs', behind(missed));
  return expectRefusals({
    [OURS]: await listing(10_000),
    'not revocable': plain(),
    [PLAIN]: plain({ released: true }),
    dock: await dock(0),
    'dock, 100 old': await dock(100),
    'dock, all old': await dock(10_000),
  });
});

const growing = once(async () => {
  const { listing } = await ours();
  return expectRefusals({
    'none listed': await listing(0),
    '1,000 listed': await listing(1000),
    '10,000 listed': await listing(10_000),
    [OURS]: await listing(100_000),
  });
});

const withTicket = once(async () => {
  const { plain } = await ours();
  const [from, until] = [new Date(), new Date(Date.now() + 3_600_000)];
  const ticket = () => ({ ticket: { scope: randomUUID(), limit: 3, from, until } });
  return { [OURS]: plain({ ask: ticket }), 'no ticket': plain() };
});

export const cases = ['make', 'verify'].flatMap((step) => [
  {
    name: `revocation with 10,000 listed, ${step}`,
    onRequest: true,
    budgetMs: 4000,
    targets:
      step === 'make'
        ? [
            { against: PLAIN, atMost: 2.5 },
            { figure: 'bytes', atMost: 6000 },
          ]
        : [{ against: PLAIN, atMost: 3 }],
    prepare: async () => contenders(await besideDock(), step),
  },
  {
    name: `revocation growth to 100,000 listed, ${step}`,
    onRequest: true,
    budgetMs: 4000,
    targets: [{ against: '10,000 listed', atMost: 10 }],
    prepare: async () => contenders(await growing(), step),
  },
  { name: `ticket, ${step}`, prepare: async () => contenders(await withTicket(), step) },
]);
