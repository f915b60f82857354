// Builds the chains of a recovery file again.

import { UsageError } from '@quorate/sdk/internal/node';
import { QuorateError } from '@quorate/sdk/internal/runtime';

import type { Chain, ChainSource } from '../chains/driver.js';

/** Reads entries of the form ID=URL. Of two for one chain, the later wins. */
export function readAddresses(entries: readonly string[], origin: string): Map<string, string> {
  return new Map(
    entries.map((entry) => {
      const [, id, url = ''] = /^\s*([\w:-]+)\s*=\s*(https?:\/\/\S+)\s*$/i.exec(entry) ?? [];
      if (id && URL.canParse(url)) return [id.toLowerCase(), url];
      throw new UsageError(`${origin} takes ID=URL, as in eip155:31337=http://127.0.0.1:8545.`);
    }),
  );
}

export async function chainOf(
  source: ChainSource,
  addresses: ReadonlyMap<string, string>,
): Promise<Chain> {
  const { chainFrom } = await familyOf(source);
  const id = source.kind === 'evm' ? `eip155:${String(source.chainId)}` : chainFrom(source).id;
  return chainFrom(source, addresses.get(id));
}

function familyOf({
  kind,
}: ChainSource): Promise<{ chainFrom: (source: ChainSource, url?: string) => Chain }> {
  if (kind === 'evm') return import('../chains/evm/source.js');
  if (kind === 'bitcoin' || kind === 'litecoin') return import('../chains/bitcoin/source.js');
  const message =
    'It names a kind of chain that this command lacks. Restore it in the program that wrote it.';
  throw new QuorateError('unknown-chain', message);
}
