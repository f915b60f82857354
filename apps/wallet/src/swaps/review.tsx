import type { OfferTerms } from '@quorate/swap';
import type { VNode } from 'preact';

import { Button, Facts, go, Notice, useAction, UserText } from '../ui/index.js';
import type { Services } from './engine.js';
import { FailureOrFaucet } from './faucet.js';
import { OVERVIEW } from './routes.js';
import { clockTime, Deadline, duration, useTick } from './time.js';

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
  const obstacle = action.busy ? undefined : obstacleTo(services, offer, isExpired);
  const accept = async (): Promise<void> => {
    await account.expectFundsFor([terms]);
    await swaps.accept(offer, { addresses: account.addresses });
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
          ['Open until', isExpired ? clockTime(expires) : <Deadline date={expires} />],
          ['If they walk away', `Refund after ${duration(timing.lock)}`],
          ['Fees', 'Each side pays its own'],
          ['Relay', <UserText text={relay} />],
        ]}
      />
      {obstacle ? (
        <Notice tone="warn">{obstacle}</Notice>
      ) : (
        <>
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

function obstacleTo({ swaps }: Services, text: string, isExpired: boolean): string | undefined {
  const unbroken = text.replace(/\s/g, '');
  const known = swaps.list().find(({ offers }) => offers.some((one) => unbroken.includes(one)));
  if (known?.status.role === 'chooser')
    return 'This is your own offer, as the other side sees it. To accept it, open the link in another browser profile or a private window.';
  if (known) return 'You have accepted this offer already.';
  return isExpired ? 'This offer has expired. Ask for a new one.' : undefined;
}
