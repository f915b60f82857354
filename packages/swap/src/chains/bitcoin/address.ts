import { Address, OutScript } from '@scure/btc-signer';

import { invalid } from '../../common/errors.js';
import type { Coin, Network } from './networks.js';

const MAX_LENGTH = 200;
/** A payment link may carry a Lightning invoice. No QR code holds more than this. */
const MAX_PASTED = 8192;
const LINK = /^([a-z][a-z0-9+.-]*):(?:\/\/)?([^?]*?)\/?(?:\?(.*))?$/i;
const MWEB = /^(ltc|t)mweb1/i;

function coderOf(network: Network): ReturnType<typeof Address> {
  return Address({ ...network, wif: 0 });
}

export function addressOf(script: Uint8Array, network: Network): string {
  return coderOf(network).encode(OutScript.decode(script));
}

/** Takes the address out of what people paste: groups of letters, or a payment link (BIP 21). */
export function bareAddress(pasted: unknown, scheme: Coin['kind']): string {
  if (typeof pasted !== 'string' || pasted.length > MAX_PASTED) return '';
  const text = pasted.replace(/[\s\u200b]/g, '');
  const [, given, address, query] = LINK.exec(text) ?? [];
  if (given === undefined) return text;
  if (given.toLowerCase() !== scheme)
    throw invalid(`That link is for another chain or app. Give an address, or a ${scheme}: link.`);
  const required = [...new URLSearchParams(query).keys()].find((key) => /^req-/i.test(key));
  if (required !== undefined) {
    const name = /^[\w-]{1,40}$/.test(required) ? required : 'a req- parameter';
    throw invalid(`That link requires ${name}, which a swap cannot honour. Give a plain address.`);
  }
  if (!address) throw invalid('That link has no on-chain address. Ask your wallet for one.');
  return address;
}

export function scriptOf(address: string, network: Network, chain: string): Uint8Array {
  if (MWEB.test(address))
    throw invalid(
      `That is an address of MWEB, Litecoin's private extension, which a swap cannot pay. Give an ordinary address of ${chain}; most begin with ${network.bech32}1.`,
    );
  try {
    if (address.length <= MAX_LENGTH) {
      const output = coderOf(network).decode(address);
      // Anybody can spend what is paid to the anchor address.
      if (output && output.type !== 'p2a') return OutScript.encode(output);
    }
  } catch {
    // The library's message may repeat the text, which could be a key pasted by mistake.
  }
  throw invalid(
    `That is not an address of ${chain}. Copy one from a wallet for that network; most begin with ${network.bech32}1.`,
  );
}
