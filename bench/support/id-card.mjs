// The presentation that is timed: it discloses two of five attributes and proves an age.

export const definition = {
  type: 'id-card',
  attributes: {
    name: 'string',
    country: 'string',
    birthDate: 'date',
    points: 'integer',
    member: 'boolean',
  },
};
export const attributes = {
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

const names = Object.keys(attributes);

export const question = { type: definition, disclose, prove: { birthDate: { max: BORN_BY } } };

export const forDock = {
  values: Object.values({ ...attributes, birthDate: days(attributes.birthDate) }),
  disclose: disclose.map((name) => names.indexOf(name)),
  range: { position: names.indexOf('birthDate'), min: 0, max: days(BORN_BY) + 1 },
};

/** Throws unless each library refuses a proof that was made for another request. */
export async function expectRefusals(libraries) {
  for (const [name, { request, present, readdress, verify }] of Object.entries(libraries)) {
    const [asked, other] = [await request(), await request()];
    if (await verify(readdress(await present(asked), other), other)) {
      throw new Error(`${name} accepts a proof made for another request`);
    }
  }
  return libraries;
}

/** A contender for each library, which does a whole exchange of which one step counts. */
export function contenders(libraries, step) {
  const contender = (library) => async () => {
    const request = await library.request();
    const start = performance.now();
    const presentation = await library.present(request);
    const made = performance.now();
    const accepted = await library.verify(presentation, request);
    const verified = performance.now();
    if (accepted !== true) throw new Error('its presentation is refused');
    return step === 'make'
      ? { ms: made - start, ...library.sizes(presentation, request) }
      : { ms: verified - made };
  };
  return Object.fromEntries(
    Object.entries(libraries).map(([name, each]) => [name, contender(each)]),
  );
}
