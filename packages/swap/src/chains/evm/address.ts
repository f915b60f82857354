// The user's own address, as typed or as the payment link (EIP-681) that a wallet shares.

import { getAddress, type Address } from 'viem';

import { invalid } from '../../common/errors.js';

/** The zero address and the precompiles lie below this, and coins sent there are gone. */
const FIRST_ORDINARY_ADDRESS = 0x10000n;
const LINK =
  /^([a-z][a-z\d+.-]*):(?:\/\/)?(?:pay-)?([^@/?]*)(?:@([^/?]*))?(?:\/([^?]*))?(?:\?(.*))?$/is;
/** Any other may change who or what is paid. */
const HARMLESS_PARAMETERS = ['value', 'amount', 'gas', 'gaslimit', 'gasprice', 'label', 'message'];

export function readAddress(text: unknown, chainId: number): Address {
  const target = typeof text === 'string' ? targetOf(text.trim(), chainId) : '';
  const digits = /^0x([0-9a-f]{40})$/i.exec(target)?.[1];
  if (digits === undefined) {
    const hint = /^[\w.-]+\.eth$/i.test(target) ? ' Names are not looked up.' : '';
    throw invalid(`An EVM address is 0x and 40 hex digits.${hint}`);
  }
  const address = getAddress(`0x${digits.toLowerCase()}`);
  // Only mixed case carries a checksum (EIP-55).
  if (/[a-f]/.test(digits) && /[A-F]/.test(digits) && address !== `0x${digits}`)
    throw invalid(`The checksum of 0x${digits} is wrong. Copy it again.`);
  if (BigInt(address) < FIRST_ORDINARY_ADDRESS)
    throw invalid(`Coins sent to ${address} would be lost.`);
  return address;
}

function targetOf(text: string, chainId: number): string {
  const [, scheme, target = '', chain, action, query] = LINK.exec(text) ?? [];
  if (scheme === undefined) return text;
  if (scheme.toLowerCase() !== 'ethereum')
    throw invalid(`This is a ${shown(scheme)}: link, not an address on eip155:${chainId}.`);
  // The address in front is then that of the token or other contract.
  if (action) {
    const purpose = action === 'transfer' ? 'a token transfer' : 'a contract call';
    throw invalid(`This link is for ${purpose}. Give your own address instead.`);
  }
  if (chain !== undefined) expectChain(chain, chainId);
  for (const [name, value] of new URLSearchParams(query)) {
    if (name.toLowerCase() === 'chainid') expectChain(value, chainId);
    else if (!HARMLESS_PARAMETERS.includes(name.toLowerCase()))
      throw invalid(
        `This link has the unknown parameter "${shown(name)}". Give the address alone.`,
      );
  }
  return target;
}

function expectChain(text: string, chainId: number): void {
  if (!/^(\d{1,16}|0x[\da-f]{1,13})$/i.test(text))
    throw invalid('The chain id in this link is not a number.');
  if (Number(text) !== chainId)
    throw invalid(`This link is for eip155:${Number(text)}, not eip155:${chainId}.`);
}

function shown(text: string): string {
  return text.slice(0, 30).replace(/[^\w+.-]/g, '?');
}
