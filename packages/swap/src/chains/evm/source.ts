import { QuorateError } from '@quorate/sdk/internal/runtime';

import { invalid } from '../../common/errors.js';
import type { Chain, ChainSource } from '../driver.js';
import { savedUrl } from '../node-url.js';
import { evm } from './chain.js';
import type { EvmOptions } from './options.js';

/** Builds a chain again from its `source`, through the node at `url` if one is given. */
export function chainFrom({ kind, ...options }: ChainSource, url?: string): Chain {
  if (kind !== 'evm') throw new QuorateError('unknown-chain', 'This is not an EVM chain.');
  if (url === undefined && options.url === undefined)
    throw invalid(
      `The file has no node for eip155:${String(options.chainId)}, since the swap used a wallet's. Name one with --chain.`,
    );
  // JSON has no infinity, so a source leaves out an age that has no limit.
  return evm({ maxTipAge: Infinity, ...options, url: url ?? savedUrl(options.url) } as EvmOptions);
}
