import type { VNode } from 'preact';

import type { AssetName, Demo } from './demo.js';

/** Says which token a trade is in, if any, and what its issuer can do. */
export function TokenNote({ demo, coins }: { demo: Demo; coins: AssetName[] }): VNode {
  const tokens = coins.filter(({ token }) => token).map((each) => demo.asset(each));
  return (
    <>
      {tokens.map(({ symbol, chain, token }) => (
        <p class="hint payout">
          {symbol} is the token <code>{token}</code> on the {demo.chain(chain).symbol} chain. Its
          issuer can pause it or block an address, even while it is in an escrow.
        </p>
      ))}
    </>
  );
}
