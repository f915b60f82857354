/** The demonstration's main type of credential. */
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

/** It has a W3C copy, which cannot be revoked and has nothing hidden. So it is a type of its own. */
export const residentPass = {
  type: 'resident-pass',
  attributes: { name: 'string', country: 'string' },
  validFor: 30 * 24 * 60 * 60,
  w3c: true,
  revocable: false,
};

export const names = {
  committee: 'Demo issuers',
  types: {
    'id-card': {
      name: 'ID card',
      attributes: { birthDate: 'Birth date' },
      order: ['name', 'country', 'birthDate'],
    },
    'resident-pass': { name: 'Resident pass', order: ['name', 'country'] },
  },
};

/** What the demo's control for a new version moves the committee to. */
export const secondVersion = {
  ...idCard,
  version: 2,
  attributes: { ...idCard.attributes, city: 'string' },
};
