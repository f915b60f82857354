// Shows all of a proposal's names and providers, since holders will take them on the operators' word.

import { stringify } from 'yaml';

import type { Proposal } from '../../types/ceremony.js';
import { differingProviders } from '../config/providers.js';

export function describeMetadata({ names, providers, parent }: Proposal): string[] {
  const changed = parent ? differingProviders(providers, parent.providers) : [];
  const text = stringify({ Names: names, Providers: providers }, { lineWidth: 0 });
  return [
    ...((names ?? providers) ? text.trimEnd().split('\n') : []),
    ...(changed.length > 0 ? [`Providers added, changed or dropped: ${changed.join(', ')}`] : []),
  ];
}

export function clientWarnings({ providers = [], parent }: Proposal): string[] {
  const isMoved = ({ issuer, clientId }: (typeof providers)[number]): boolean =>
    parent?.providers?.some((old) => old.issuer === issuer && old.clientId !== clientId) ?? false;
  return providers
    .filter((provider) => isMoved(provider) && (provider.account?.includes('sub') ?? true))
    .map(
      ({ id }) =>
        `The provider ${id} gets another client id. If it gives each client its own sub, as Entra does, every user of it gets a second account.`,
    );
}
