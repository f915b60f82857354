import type { OfferState, OfferTerms } from '@quorate/swap';
import type { VNode } from 'preact';

import { Button, Facts, go, Notice, useAction, UserText } from '../ui/index.js';
import type { Services } from './engine.js';
import { FailureOrFaucet } from './faucet.js';
import { Fees } from './fees.js';
import { expectFundsFor } from './funds.js';
import { usePayout } from './payout.js';
import { plainly } from './plain-words.js';
import { OVERVIEW } from './routes.js';
import { clockTime, Deadline, duration, useTick } from './time.js';
import { TokenNote } from './token-note.js';
import { useOfferState } from './use-offer-state.js';

const GONE: Partial<Record<OfferState, string>> = {
  taken: 'Someone else has accepted this offer. Ask for a new one.',
  withdrawn: 'This offer has been withdrawn. Ask for a new one.',
  expired: 'This offer has expired. Ask for a new one.',
};

interface Props {
  services: Services;
  offer: string;
  terms: OfferTerms;
}

/** An offer's exact terms, and the choice to accept them. */
export function Review({ services, offer, terms }: Props): VNode {
  const { demo, account, swaps } = services;
  const { give, take, expires, timing, relay } = terms;
  const action = useAction();
  useTick();
  const isExpired = expires.getTime() <= Date.now();
  const state = useOfferState(offer);
  const payout = usePayout(services);
  const gone = GONE[isExpired ? 'expired' : (state ?? 'open')];
  const obstacle = action.busy ? undefined : (ownSwap(services, offer) ?? gone);
  const accept = async (): Promise<void> => {
    const addresses = payout.read();
    if (!addresses) return;
    await expectFundsFor(services, [{ give, take }]);
    await plainly(demo, swaps.accept(offer, { addresses, advance: true, tokens: demo.assets }));
    go(OVERVIEW);
  };
  return (
    <div class="panel stack">
      <dl class="pair trade">
        <div>
          <dt>You give</dt>
          <dd>{demo.format(give)}</dd>
        </div>
        <div>
          <dt>You get</dt>
          <dd>{demo.format(take)}</dd>
        </div>
      </dl>
      <Facts
        rows={[
          [
            'Open until',
            isExpired ? clockTime(expires) : gone ? 'Closed' : <Deadline date={expires} />,
          ],
          ['If they walk away', `Refund after ${duration(timing.lock)}`],
          ['Relay', <UserText text={relay} />],
        ]}
      />
      <TokenNote demo={demo} coins={[give, take]} />
      {obstacle ? (
        <Notice tone="warn">{obstacle}</Notice>
      ) : (
        <>
          {state === 'unknown' && (
            <Notice tone="warn">
              The relay does not answer, so this offer may be gone already.
            </Notice>
          )}
          <Fees services={services} offer={offer} />
          {payout.field}
          <FailureOrFaucet account={account} action={action} />
          <div class="row">
            <Button busy={action.busy} onClick={() => action.run(accept)}>
              Accept offer
            </Button>
            <a class="button secondary" href={OVERVIEW}>
              Not now
            </a>
          </div>
        </>
      )}
    </div>
  );
}

function ownSwap({ swaps }: Services, text: string): string | undefined {
  const unbroken = text.replace(/\s/g, '');
  const known = swaps.list().find(({ offers }) => offers.some((one) => unbroken.includes(one)));
  if (known?.status.role === 'chooser')
    return 'This is your own offer, as the other side sees it. To accept it, open the link in another browser profile or a private window.';
  return known && 'You have accepted this offer already.';
}
