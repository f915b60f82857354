import { QuorateError } from '@quorate/sdk/internal';
import { Address, OutScript } from '@scure/btc-signer';

import type { Network } from './networks.js';

const MAX_LENGTH = 200;

function coderOf(network: Network): ReturnType<typeof Address> {
  return Address({ ...network, wif: 0 });
}

export function addressOf(script: Uint8Array, network: Network): string {
  return coderOf(network).encode(OutScript.decode(script));
}

/** Reads an address as people paste it: in groups, in upper case, or as a bare payment link. */
export function scriptOf(address: string, network: Network, chain: string): Uint8Array {
  try {
    if (address.length <= MAX_LENGTH) {
      const bare = address.replace(/[\s\u200b]/g, '').replace(/^(bitcoin|litecoin):/i, '');
      const output = coderOf(network).decode(bare);
      // Anybody can spend what is paid to the anchor address.
      if (output && output.type !== 'p2a') return OutScript.encode(output);
    }
  } catch {
    // The library's message may repeat the text, which could be a key pasted by mistake.
  }
  throw new QuorateError(
    'invalid-argument',
    `That is not an address of ${chain}. Copy one from a wallet for that network; most begin with ${network.bech32}1.`,
  );
}
