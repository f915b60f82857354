// Finds a provider's keys and its UserInfo endpoint.

import type { Provider } from '@quorate/sdk';
import { QuorateError } from '@quorate/sdk/internal/runtime';
import type { JWTVerifyGetKey } from 'jose';
import { LRUCache } from 'lru-cache';
import type { ServerMetadata } from 'openid-client';

import { keysOf } from './token.js';
import { SECURE_URL, secureUrl } from './urls.js';

const TIMEOUT_SECONDS = 5;
const KEEP_MS = 3_600_000;

export interface Discovered {
  metadata: ServerMetadata;
  keys: JWTVerifyGetKey;
  userInfo: URL | undefined;
}

export async function discover({ issuer, clientId }: Provider): Promise<Discovered> {
  const unusable = (fault: string, cause?: unknown): QuorateError =>
    new QuorateError('unreachable', `The provider ${issuer} ${fault}.`, { cause });
  // Most commands never need it.
  const client = await import('openid-client');
  const isLocal = issuer.startsWith('http:');
  const execute = isLocal ? [client.allowInsecureRequests] : [];
  const options = { execute, timeout: TIMEOUT_SECONDS };
  const metadata = await client
    .discovery(new URL(issuer), clientId, undefined, undefined, options)
    .then(
      (found) => found.serverMetadata(),
      (cause: unknown) => {
        const path = '/.well-known/openid-configuration';
        throw unusable(`does not answer at ${path} with that identifier. Check its issuer`, cause);
      },
    );
  if (metadata.issuer !== issuer)
    throw unusable(`spells its identifier ${JSON.stringify(metadata.issuer)}. Use that as issuer`);
  const endpoint = (name: 'jwks_uri' | 'userinfo_endpoint'): URL => {
    const url = secureUrl(metadata[name]);
    if (url && (isLocal || url.protocol === 'https:')) return url;
    throw unusable(`must give a ${name} that is ${SECURE_URL}`);
  };
  const keys = keysOf(endpoint('jwks_uri'));
  const hasUserInfo = metadata.userinfo_endpoint !== undefined;
  return { metadata, keys, userInfo: hasUserInfo ? endpoint('userinfo_endpoint') : undefined };
}

/** Asks the provider once an hour, and keeps to its last answer while it is down. */
export function cachedDiscovery(provider: Provider): () => Promise<Discovered> {
  const cache = new LRUCache<string, Discovered>({
    max: 1,
    ttl: KEEP_MS,
    allowStaleOnFetchRejection: true,
    fetchMethod: () => discover(provider),
  });
  // Without a stale answer the cache would swallow the cause.
  const isKnown = (): boolean => cache.peek('', { allowStale: true }) !== undefined;
  return () => cache.forceFetch('', { allowStaleOnFetchRejection: isKnown() });
}
