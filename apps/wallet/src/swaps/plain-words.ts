// The engine's errors are written for programmers. These are the same for the wallet's user.

import type { ErrorCode } from '@quorate/sdk';
import type { Chain } from '@quorate/swap';

import { codeOf } from '../shared/errors.js';

type Demo = { chains: readonly Chain[] };

export const UNKNOWN_COINS = 'This swap is for coins that this wallet does not have.';

const BY_CODE: Partial<Record<ErrorCode, string>> = {
  'unknown-chain': UNKNOWN_COINS,
  'unsupported-version':
    'This needs a newer wallet. Let any running swap end, and then reload the page.',
  unreachable:
    'The relay that carries your messages does not answer, so the swap cannot move on. Coins that you have locked can still be refunded.',
};

export function plainMessage(demo: Demo, error: unknown): string {
  const code = codeOf(error);
  const message = error instanceof Error ? error.message : 'Something went wrong.';
  if (code === 'unsafe-terms' && /timing\.|must be at least/.test(message))
    return 'The time limits of this offer are not safe for you. Ask for another offer.';
  const nameOf = (id: string): string => {
    const chain = demo.chains.find((each) => each.id === id);
    return chain ? `the ${chain.symbol} chain` : 'another chain';
  };
  return (code && BY_CODE[code]) ?? message.replace(/eip155:\d+/g, nameOf);
}

/** Runs a call of the engine, and words its failure for the user. */
export function plainly<T>(demo: Demo, call: Promise<T>): Promise<T> {
  return call.catch((cause: unknown) => {
    throw new Error(plainMessage(demo, cause), { cause });
  });
}
