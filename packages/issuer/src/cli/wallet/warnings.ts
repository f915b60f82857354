// What would keep holders from getting a credential with the static wallet.

import type { CommitteeFile, Provider } from '@quorate/sdk';
import { messageOf } from '@quorate/sdk/internal/node';
import { claimsNamedBy, CLAIMS_ADVICE } from '@quorate/sdk/internal/protocol';

import { discover } from '../../policy/discovery.js';

export async function walletWarnings({
  credentials,
  providers = [],
}: CommitteeFile): Promise<string[]> {
  const without = credentials
    .map(({ type }) => type)
    .filter((type) => !providers.some(({ types }) => types?.includes(type) ?? true));
  const untyped =
    without.length > 0
      ? [
          `No provider entitles to ${without.join(', ')}. The wallet asks for that without a sign-in.`,
        ]
      : [];
  return [...untyped, ...(await Promise.all(providers.map(providerWarnings))).flat()];
}

async function providerWarnings(provider: Provider): Promise<string[]> {
  const { id, responseType = 'code' } = provider;
  let metadata;
  try {
    ({ metadata } = await discover(provider));
  } catch (error) {
    return [messageOf(error)];
  }
  const found = [];
  if (metadata.response_types_supported?.includes(responseType) === false)
    found.push(`The provider ${id} does not offer the responseType ${responseType}.`);
  // Without an access token, a provider puts the claims into the ID token (OpenID Connect Core, 5.4).
  const hasWay =
    responseType === 'id_token' ||
    metadata.claims_parameter_supported === true ||
    metadata.dpop_signing_alg_values_supported?.includes('ES256');
  if (claimsNamedBy(provider).length > 0 && !hasWay) {
    found.push(
      `The provider ${id} offers no safe way to ask for claims. Unless its ID tokens have them already, its operator must ${CLAIMS_ADVICE}`,
    );
  }
  return found;
}
