import type { Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

import type { Site } from '../shared/site.js';
import { Button, DemoOnly, Failure, toast, useAction, UserText } from '../ui/index.js';
import { placeOrder, standingOf, type OrderKind, type Standing } from './api.js';
import { lastAccount } from './last-account.js';
import { Switch } from './switch.js';

const DONE = {
  revoke: 'The account is revoked. The shop now refuses its cards.',
  reset: 'The account is reset. Its old cards are revoked, and it can get new ones.',
};

export function LastAccountControls({
  site,
  wallet,
}: {
  site: Site;
  wallet: Wallet;
}): VNode | null {
  const sub = lastAccount(site, wallet);
  return sub === undefined ? null : <AccountControls key={sub} sub={sub} />;
}

/** Has the demo's issuers revoke or reset a test account. */
export function AccountControls({ sub }: { sub: string }): VNode {
  const [standing, setStanding] = useState<Standing>();
  const [pressed, setPressed] = useState<'switch' | 'button'>();
  const { busy, error, run } = useAction();
  useEffect(() => run(() => standingOf(sub).then(setStanding)), []);
  const order = (kind: OrderKind, control: typeof pressed): void =>
    run(async () => {
      setPressed(control);
      setStanding(await placeOrder(sub, kind));
      toast(DONE[kind]);
    });
  const isFlipping = busy && pressed === 'switch';
  const [steady, moving] = standing?.revoked
    ? ['Revoked', 'Resetting…']
    : ['Not revoked', 'Revoking…'];
  return (
    <DemoOnly title="Revoke or reset the account">
      {standing && (
        <>
          <p>
            Revoking ends all cards of <UserText text={standing.name} />, and allows no new ones
            until you switch back. A wallet finds out when a site next asks it for a card.
          </p>
          <Switch
            checked={standing.revoked}
            busy={isFlipping}
            state={isFlipping ? moving : steady}
            onFlip={() => order(standing.revoked ? 'reset' : 'revoke', 'switch')}
          >
            Revoke the account
          </Switch>
          <div class="row apart">
            <p>Lost your phone? A reset ends the old cards, and lets any wallet get new ones.</p>
            <Button
              kind="secondary"
              busy={busy && !isFlipping}
              onClick={() => order('reset', 'button')}
            >
              Reset the account
            </Button>
          </div>
        </>
      )}
      <Failure error={error} />
    </DemoOnly>
  );
}
