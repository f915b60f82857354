// The OpenID Connect policy for the providers of a committee file.

import type { Provider } from '@quorate/sdk';
import { endOfDay, own, readValidUntil, ruleOf } from '@quorate/sdk/internal/protocol';

import type { AccountPolicy, CredentialRequest, Decide, Refusal } from '../types/policy.js';
import { boundSignIn } from './bound-sign-in.js';
import { mismatch, type ClaimMap } from './claims.js';
import { refusal, refusalPast } from './decide.js';
import { withOidcTerms } from './terms.js';

export function providerPolicy(
  providers: readonly Provider[],
  selfAssertedOf: (type: string) => readonly string[],
  decide: Decide,
): AccountPolicy {
  const entitles = ({ types }: Provider, type: string): boolean => types?.includes(type) ?? true;
  const policy: AccountPolicy = {
    signIn: boundSignIn(providers),
    decide(request) {
      if (request.kind !== 'credential') return decide(request);
      const { type, claims } = request;
      const provider = providers.find(({ issuer }) => issuer === claims.iss);
      if (!provider || !entitles(provider, type))
        return refusal(`It does not issue "${type}" for this sign-in.`);
      const selfAsserted = selfAssertedOf(type);
      // An optional attribute that only other providers give has no value for this one's users.
      const absent = request.absent.filter((name) => !selfAsserted.includes(name));
      const map = { ...mapFrom(absent, () => () => undefined), ...claimMapOf(provider) };
      const reason = mismatch(request, map, selfAsserted);
      return reason ? refusal(reason) : (tooLate(provider, request) ?? decide(request));
    },
  };
  return withOidcTerms(policy, {
    providers,
    audiences: () => [],
    namesTypes: providers.every(({ types }) => types),
    selfAsserted(type) {
      const maps = providers.filter((each) => entitles(each, type)).map(claimMapOf);
      return selfAssertedOf(type).filter((name) => maps.some((map) => !own(map, name)));
    },
  });
}

function claimMapOf({ claims = {}, values = {} }: Provider): ClaimMap {
  return {
    ...mapFrom(Object.keys(claims), (name) => ruleOf(claims[name] as string)),
    ...mapFrom(Object.keys(values), (name) => () => values[name]),
  };
}

function mapFrom(names: string[], sourceOf: (name: string) => ClaimMap[string]): ClaimMap {
  return Object.fromEntries(names.map((name) => [name, sourceOf(name)]));
}

function tooLate(provider: Provider, request: CredentialRequest): Refusal | undefined {
  const reading = readValidUntil(provider, request.claims);
  if ('fault' in reading) return refusal(reading.fault);
  if (reading.value === undefined) return undefined;
  if (endOfDay(reading.value) === undefined)
    return refusal('The provider does not give validUntil as a day, written YYYY-MM-DD.');
  return refusalPast(reading.value as string, request);
}
