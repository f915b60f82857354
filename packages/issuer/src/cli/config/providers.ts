import type { Provider } from '@quorate/sdk';
import { encodeMetadata } from '@quorate/sdk/internal/protocol';

import { oidcTermsOf } from '../../policy/terms.js';
import type { Config } from './config.js';
import { loadPolicy } from './policy.js';

/** Those of the policy, if it is an `oidcPolicy` with providers. */
export async function configuredProviders(
  config: Config,
): Promise<readonly Provider[] | undefined> {
  return oidcTermsOf(config.policy && (await loadPolicy(config)))?.providers;
}

/** The ids of the providers that only one side has, or in which the two differ. */
export function differingProviders(
  ours: readonly Provider[] = [],
  theirs: readonly Provider[] = [],
): string[] {
  const encode = (provider: Provider): string => encodeMetadata({ providers: [provider] });
  const [left, right] = [new Set(ours.map(encode)), new Set(theirs.map(encode))];
  const unmatched = [
    ...ours.filter((each) => !right.has(encode(each))),
    ...theirs.filter((each) => !left.has(encode(each))),
  ];
  return [...new Set(unmatched.map(({ id }) => id))];
}
