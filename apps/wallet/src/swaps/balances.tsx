import { formatAmount, type Asset } from '@quorate/swap';
import type { ComponentChildren, VNode } from 'preact';

import { DemoOnly, Failure, Notice, useAction } from '../ui/index.js';
import { FAUCET_COINS } from './account.js';
import type { Services } from './engine.js';
import { FaucetButton } from './faucet.js';
import { useBalances, type Balance } from './use-balances.js';

const SHOWN_DECIMALS = 4;
const PLACES = [
  ['available', 'Available'],
  ['locked', 'In escrow'],
  ['inTransit', 'In transit'],
] as const satisfies [keyof Balance, string][];

/** Puts the balances and the faucet beside a screen's content. */
export function WithBalances(props: { services: Services; children: ComponentChildren }): VNode {
  const { services, children } = props;
  const action = useAction();
  return (
    <div class="swap-layout">
      <div class="stack">{children}</div>
      <div class="stack">
        <Balances services={services} />
        <DemoOnly title="Faucet">
          <p class="small">
            Gives you {String(FAUCET_COINS)} worthless coins of each kind. They go to an account
            that this browser keeps, outside the wallet and its backup.
          </p>
          <FaucetButton account={services.account} action={action} />
          <Failure error={action.error} />
        </DemoOnly>
      </div>
    </div>
  );
}

function Balances({ services }: { services: Services }): VNode {
  const { balances, hasFailed } = useBalances(services);
  const { assets } = services.demo;
  return (
    <section class="panel stack" aria-labelledby="balances">
      <h2 id="balances">Balances</h2>
      <table class="balances">
        <thead>
          <tr>
            <th scope="col">
              <span class="visually-hidden">Where</span>
            </th>
            {assets.map(({ symbol }) => (
              <th scope="col">{symbol}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {PLACES.map(([place, name]) => (
            <tr>
              <th scope="row">{name}</th>
              {assets.map((asset, k) => (
                <td>
                  <Amount amount={balances?.[k]?.[place]} asset={asset} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {hasFailed && <Notice tone="bad">A chain does not answer. Is the demo still running?</Notice>}
      <details class="small">
        <summary>Where these coins are</summary>
        <div class="stack tight muted">
          <p>
            Available coins are at your address, <code>{services.account.address}</code>.
          </p>
          <p>An escrow is a contract that either the other side claims or you take back.</p>
          <p>
            Coins in transit are in a swap’s own accounts, as fee deposits or on their way to or
            from an escrow. What fees leave of them comes to you.
          </p>
        </div>
      </details>
    </section>
  );
}

/** Rounded down, so that it never shows more than there is. */
function Amount({ amount, asset }: { amount: bigint | undefined; asset: Asset }): VNode {
  if (amount === undefined) return <span class="muted">…</span>;
  const step = 10n ** BigInt(asset.decimals - SHOWN_DECIMALS);
  const digits = (value: bigint): string =>
    formatAmount(value, { ...asset, token: undefined, symbol: '' }).trim();
  return (
    <data value={String(amount)} title={formatAmount(amount, asset)}>
      {amount > 0n && amount < step ? `< ${digits(step)}` : digits(amount - (amount % step))}
    </data>
  );
}
