// A presentation that discloses two of five attributes and proves an age. Ours also proves that the
// credential has not expired, without showing when it will; Dock's does not.

import { prepareDockPresentation } from '../support/dock-presentation.mjs';
import { OURS } from '../support/harness.mjs';

export const packages = ['@docknetwork/crypto-wasm-ts'];

const definition = {
  type: 'id-card',
  attributes: {
    name: 'string',
    country: 'string',
    birthDate: 'date',
    points: 'integer',
    member: 'boolean',
  },
};
const attributes = {
  name: 'Example Holder',
  country: 'NZ',
  birthDate: '1990-05-17',
  points: 120,
  member: true,
};
const disclose = ['name', 'country'];
const BORN_BY = '2008-12-25';

/** Dock proves ranges of positive numbers, so it gets dates as days since 1900. */
const days = (date) => (Date.parse(date) - Date.parse('1900-01-01')) / 86_400_000;

async function prepareLibraries() {
  const { preparePresentation } = await import('../support/presentation.mjs');
  const names = Object.keys(attributes);
  const forDock = {
    values: Object.values({ ...attributes, birthDate: days(attributes.birthDate) }),
    disclose: disclose.map((name) => names.indexOf(name)),
    range: { position: names.indexOf('birthDate'), min: 0, max: days(BORN_BY) + 1 },
  };
  const libraries = Object.entries({
    [OURS]: await preparePresentation({
      definition,
      attributes,
      disclose,
      prove: { birthDate: { max: BORN_BY } },
    }),
    dock: await prepareDockPresentation(forDock, 'bulletproofs'),
    'dock, set-up': await prepareDockPresentation(forDock, 'digits'),
  });
  for (const [name, { request, present, readdress, verify }] of libraries) {
    const [asked, other] = [await request(), await request()];
    if (await verify(readdress(await present(asked), other), other)) {
      throw new Error(`${name} accepts a proof made for another request`);
    }
  }
  return libraries;
}

/** A whole exchange, of which one step counts. */
const contender = (library, step) => async () => {
  const request = await library.request();
  const start = performance.now();
  const presentation = await library.present(request);
  const made = performance.now();
  const accepted = await library.verify(presentation, request);
  const verified = performance.now();
  if (accepted !== true) throw new Error('its presentation is refused');
  return step === 'make'
    ? { ms: made - start, ...library.sizes(presentation) }
    : { ms: verified - made };
};

let prepared;

export const cases = ['make', 'verify'].map((step) => ({
  name: `presentation with an age proof, ${step}`,
  targets: [
    { against: 'dock', speedup: 10 },
    ...(step === 'make' ? [{ figure: 'bytes', atMost: 3000 }] : []),
  ],
  async prepare() {
    const libraries = await (prepared ??= prepareLibraries());
    return Object.fromEntries(libraries.map(([name, library]) => [name, contender(library, step)]));
  },
}));
