/** The one type of credential that the demonstration issues. */
export const idCard = {
  type: 'id-card',
  attributes: {
    name: 'string',
    country: 'string',
    birthDate: 'date',
    // Nobody needs to vouch for a name that the holder makes up.
    nickname: { type: 'string', hidden: true },
  },
  validFor: 30 * 24 * 60 * 60,
};

export const names = {
  committee: 'Demo issuers',
  types: {
    'id-card': {
      name: 'ID card',
      attributes: { birthDate: 'Birth date' },
      order: ['name', 'country', 'birthDate'],
    },
  },
};

/** What the demo's control for a new version moves the committee to. */
export const secondVersion = {
  ...idCard,
  version: 2,
  attributes: { ...idCard.attributes, city: 'string' },
};
