import type { Credential, Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

import { isRenewable } from './cards/expiry.js';
import { CardList } from './cards/list.js';
import { IssuanceScreen } from './issuance/screen.js';
import { PasteScreen } from './present/paste.js';
import { useCards } from './shared/changes.js';
import type { Site } from './shared/site.js';
import { Notice, Screen, useHash } from './ui/index.js';

interface Props {
  site: Site;
  wallet: Wallet;
}

/** In place of the form's entry in the history, so that Back does not lead to a finished one. */
const showCards = (): void => location.replace('#/cards');
const WAYS_OUT = {
  back: { href: '#/cards', label: 'Your cards' },
  next: { label: 'See your cards', onClick: showCards },
};

/**
 * `#/cards` lists them, `#/cards/new` or `#/cards/new/TYPE` gets one, `#/cards/renew/ID` replaces one,
 * and `#/cards/answer` takes a site's request.
 */
export function CardsTab({ site, wallet }: Props): VNode | null {
  const [, , action, id] = useHash().split('/');
  const { cards, error } = useCards(wallet);
  if (error !== undefined) {
    return (
      <Screen title="Your cards">
        <Notice tone="bad">Your cards cannot be read. Lock the wallet and unlock it again.</Notice>
      </Screen>
    );
  }
  if (!cards) return null;
  if (action === 'new')
    return <IssuanceScreen site={site} wallet={wallet} type={id} {...WAYS_OUT} />;
  if (action === 'answer') return <PasteScreen site={site} wallet={wallet} />;
  if (action !== 'renew') return <CardList site={site} wallet={wallet} cards={cards} />;
  const card = cards.find((each) => each.id === id && isRenewable(site, each));
  return <Renewal key={id} site={site} wallet={wallet} card={card} />;
}

/** It keeps the card that it began with, which the renewal itself may replace. */
function Renewal({ card, ...props }: Props & { card: Credential | undefined }): VNode | null {
  const [renews] = useState(card);
  useLayoutEffect(() => (renews ? undefined : showCards()), []);
  return renews ? <IssuanceScreen {...props} renews={renews} {...WAYS_OUT} /> : null;
}
