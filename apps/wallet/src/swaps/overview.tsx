import type { VNode } from 'preact';

import { Empty, Screen } from '../ui/index.js';
import { WithBalances } from './balances.js';
import { SwapCard } from './card.js';
import { EarlierRuns } from './earlier-runs.js';
import { isFromEarlierRun, type Services } from './engine.js';
import { ACCEPT, OFFER, RESTORE } from './routes.js';
import { useTick } from './time.js';

export function Overview({ services }: { services: Services }): VNode {
  useTick();
  const all = services.swaps.list().reverse();
  const old = all.filter((swap) => isFromEarlierRun(services, swap));
  const shown = all.filter((swap) => !old.includes(swap));
  const isEmpty = shown.length === 0;
  const size = isEmpty ? '' : ' small';
  const links = (
    <>
      <a class={`button${size}`} href={OFFER}>
        Make an offer
      </a>
      <a class={`button secondary${size}`} href={ACCEPT}>
        Accept an offer
      </a>
    </>
  );
  return (
    <Screen
      title="Swaps"
      lead={isEmpty && 'Trade coins across two chains, with no middleman to trust.'}
      actions={!isEmpty && links}
    >
      <WithBalances services={services}>
        {isEmpty && (
          <Empty
            icon="swap"
            title="No swaps yet"
            text="To play both sides, make an offer here and open its link in another browser profile or a private window."
          >
            <div class="row centred">{links}</div>
          </Empty>
        )}
        {shown.map((swap) => (
          <SwapCard key={swap.id} services={services} swap={swap} />
        ))}
        {old.length > 0 && <EarlierRuns services={services} swaps={old} />}
        <p class="small muted">
          Lost a wallet in the middle of a swap? <a href={RESTORE}>Use a recovery file</a>
        </p>
      </WithBalances>
    </Screen>
  );
}
