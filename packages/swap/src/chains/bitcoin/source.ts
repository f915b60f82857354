import { LOOPBACK } from '@quorate/sdk/internal/protocol';
import { QuorateError } from '@quorate/sdk/internal/runtime';

import type { Chain, ChainSource } from '../driver.js';
import { savedUrl } from '../node-url.js';
import type { Backend } from './backend.js';
import { bitcoin, litecoin, type ChainOptions } from './chain.js';
import { esplora } from './esplora.js';
import { endpointOf } from './http.js';
import { nodeRpc } from './node.js';

/** Builds a chain again from its `source`. `url` replaces the back end's, and may hold a password. */
export function chainFrom(source: ChainSource, url?: string): Chain {
  const { kind, backend: saved, ...options } = source;
  const backend = backendFrom(saved as Backend['source'] | undefined, url);
  const create = kind === 'bitcoin' ? bitcoin : kind === 'litecoin' ? litecoin : undefined;
  if (!create || !backend)
    throw new QuorateError('malformed', 'That does not describe a Bitcoin or Litecoin chain.');
  // The chain checks its options itself.
  return create({ ...options, backend } as ChainOptions<never>);
}

function backendFrom(saved: Backend['source'] | undefined, url?: string): Backend | undefined {
  if (saved?.kind === 'esplora') return esplora(url ?? [saved.urls].flat().map(savedUrl));
  if (saved?.kind !== 'node') return undefined;
  const { cookieFile } = saved;
  const address = url ?? savedUrl(saved.url);
  const { url: bare, headers } = endpointOf(address);
  // Whoever wrote the file chose the path and the host, so a cookie never leaves this machine.
  const usesCookie =
    cookieFile !== undefined && !headers.authorization && LOOPBACK.test(new URL(bare).hostname);
  return nodeRpc(address, usesCookie ? { cookieFile } : undefined);
}
