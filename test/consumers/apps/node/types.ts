// Only type-checked: as an ES module and as CommonJS.

import { startLocalCommittee } from '@quorate/issuer';
import { defineCredential, Verifier, type Wallet } from '@quorate/sdk';
import { Swaps } from '@quorate/swap';

export async function country(wallet: Wallet): Promise<string> {
  const type = defineCredential({ type: 'id-card', attributes: { country: 'string' } });
  const { file } = await startLocalCommittee({ threshold: 2, size: 3, credentials: [type] });
  await Swaps.open({ wallet, chains: [] });
  // @ts-expect-error This would pass if the SDK's types had not reached the other packages.
  await Swaps.open({ wallet: {}, chains: [] });

  const origin = 'https://shop.example';
  const verifier = new Verifier({ origin, trust: [file] });
  // @ts-expect-error The credential has no such attribute.
  await verifier.createRequest({ type, disclose: ['name'] });
  const request = await verifier.createRequest({ type, disclose: ['country'] });
  const presentation = await wallet.present(request, { origin });
  return (await verifier.verify(presentation, { request })).attributes.country;
}
