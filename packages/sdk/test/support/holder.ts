import { ada, idCard, newWallet, startIssuers } from './credentials.js';

export const query = {
  type: 'id-card',
  disclose: ['country', 'points'],
  prove: { birthDate: { max: '2008-12-25' } },
  pseudonym: true,
};

/** A wallet with an id card and a toy card, and their issuers, which the caller closes. */
export async function twoCardHolder() {
  const issuers = await startIssuers([idCard, { ...idCard, type: 'toy-card' }], { size: 2 });
  const wallet = await newWallet();
  for (const type of ['id-card', 'toy-card'])
    await wallet.request({ committee: issuers.committee, type, attributes: ada });
  return { issuers, wallet };
}
