// Signs a holder in by an ID token that is bound to a key of their wallet.

import type { Provider } from '@quorate/sdk';
import {
  claimsOf,
  MAX_SIGN_IN_AGE,
  nonceFor,
  own,
  type Claims,
} from '@quorate/sdk/internal/protocol';
import { decodeJwt } from 'jose';
import { LRUCache } from 'lru-cache';

import { rowKey } from '../store/row-key.js';
import { unixTime } from '../time.js';
import type { AccountPolicy, Refusal, SignedIn } from '../types/policy.js';
import { refusal } from './decide.js';
import { cachedDiscovery } from './discovery.js';
import { accountRuleOf } from './providers.js';
import { checkToken, CLOCK_TOLERANCE_SECONDS, isAccountPart } from './token.js';
import { readUserInfo } from './user-info.js';

const MAX_REMEMBERED = 10_000;

/** A token is an ID token, and where that lacks claims also an access token and a DPoP proof. */
export function boundSignIn(providers: readonly Provider[]): AccountPolicy['signIn'] {
  const known = new Map(
    providers.map((provider) => [provider.issuer, { provider, find: cachedDiscovery(provider) }]),
  );
  // By ID token. A request signs in several times, and a provider takes each proof once.
  const userInfos = new LRUCache<string, Claims, () => Promise<Claims | undefined>>({
    max: MAX_REMEMBERED,
    ttl: MAX_SIGN_IN_AGE * 1000,
    ttlAutopurge: true,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: read }) => read(),
  });

  return async ({ token, key, providers: signed = [] }) => {
    if (!key)
      return refusal('The request has no proof of a key. Pass the result of signIn as the token.');
    const [idToken = '', accessToken, proof = ''] = token.split(' ');
    const named = known.get(issuerOf(idToken));
    if (!named) return refusal('The token is from no provider that it knows.');
    const { provider } = named;
    const { issuer, clientId } = provider;
    if (!signed.some((each) => isSameSignIn(each, provider))) {
      return refusal(
        `Its policy and the committee file differ in the provider "${provider.id}". Its operator must make them agree.`,
      );
    }

    const { keys, userInfo } = await named.find();
    const checked = await checkToken(idToken, { issuer, keys, tokenType: 'JWT' }, [clientId]);
    if ('reason' in checked) return checked;
    const { nonce, iat = NaN } = checked.payload;
    if (nonce !== (await nonceFor(key))) return refusal('The token is bound to another key.');
    if (!(unixTime() - iat <= MAX_SIGN_IN_AGE && iat - unixTime() <= CLOCK_TOLERANCE_SECONDS))
      return refusal('The sign-in is not from the last ten minutes. Sign in again.');
    if (accessToken === undefined || !userInfo)
      return accountAt(provider, claimsOf(checked.payload));

    const context = (): Promise<Claims | undefined> => readUserInfo(userInfo, accessToken, proof);
    const more = await userInfos.fetch(rowKey(idToken), { context });
    if (!more || more.sub !== checked.payload.sub)
      return refusal("The provider did not give this account's details. Sign in again.");
    return accountAt(provider, claimsOf(checked.payload, more));
  };
}

/** Unchecked. It only says whose keys to check the token with. */
function issuerOf(idToken: string): string {
  try {
    return decodeJwt(idToken).iss ?? '';
  } catch {
    return '';
  }
}

/** Whether both give one person the same account. */
function isSameSignIn(left: Provider, right: Provider): boolean {
  const isSameClient = left.issuer === right.issuer && left.clientId === right.clientId;
  return isSameClient && accountRuleOf(left) === accountRuleOf(right);
}

function accountAt({ issuer, account = ['sub'] }: Provider, claims: Claims): SignedIn | Refusal {
  const lacking = account.find((name) => !isAccountPart(own(claims, name)));
  if (lacking !== undefined)
    return refusal(`The provider gave no verified text as "${lacking}", which names the account.`);
  return { account: JSON.stringify([issuer, ...account.map((name) => claims[name])]), claims };
}
