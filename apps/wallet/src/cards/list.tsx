import type { Credential, Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { BackupReminder } from '../backup/reminder.js';
import { LastAccountControls } from '../demo/account.js';
import { VersionSwitch } from '../demo/version.js';
import type { Site } from '../shared/site.js';
import {
  Button,
  Confirm,
  DemoOnly,
  Empty,
  Facts,
  focusHeading,
  go,
  Icon,
  Screen,
  toast,
} from '../ui/index.js';
import { Card, validityOf } from './card.js';
import { ExpiryReminder, isRenewable } from './expiry.js';
import { ExportCopy } from './export.js';
import { rowsOf } from './format.js';
import { labelsOf } from './labels.js';
import { isSuperseded, NewVersion } from './versions.js';

interface Props {
  site: Site;
  wallet: Wallet;
  cards: Credential[];
}

export function CardList({ site, wallet, cards }: Props): VNode {
  const [chosen, choose] = useState<string>();
  // The question goes with its card, which a renewal or another tab may take away.
  const toDelete = cards.find(({ id }) => id === chosen);
  const [, setEpoch] = useState(site.file.epoch);
  const current = cards.filter((card) => !isSuperseded(card, cards));
  const remove = async (card: Credential): Promise<void> => {
    await wallet.remove(card.id);
    toast('Card deleted.');
    // The button that had the focus is gone, and the page is inert until the dialog has closed.
    setTimeout(focusHeading);
  };
  const getCard = (
    <a class="button" href="#/cards/new">
      <Icon name="plus" />
      Get a card
    </a>
  );
  return (
    <Screen
      title="Your cards"
      actions={
        cards.length > 0 && (
          <>
            {getCard}
            <a class="button secondary" href="#/cards/answer">
              Answer a site
            </a>
          </>
        )
      }
    >
      {current.map((card) => (
        <ExpiryReminder key={card.id} site={site} card={card} onRenew={() => go(renewalOf(card))} />
      ))}
      <BackupReminder wallet={wallet} cards={cards.filter(({ revoked }) => !revoked)} />
      {cards.length === 0 ? (
        <Empty
          icon="card"
          title="No cards yet"
          text="A card holds facts about you, signed by independent issuers. You choose which facts a site gets, and the issuers never learn where you show it."
        >
          {getCard}
        </Empty>
      ) : (
        <ul class="cards">
          {cards.toReversed().map((card) => (
            <Entry
              key={card.id}
              site={site}
              wallet={wallet}
              card={card}
              isCurrent={current.includes(card)}
              onDelete={() => choose(card.id)}
            />
          ))}
        </ul>
      )}
      {site.demo && cards.some((card) => validityOf(card, site) === 'valid') && (
        <DemoOnly title="Try your card">
          <div class="row apart">
            <p>The example shop lets adults in, and never learns their name or birth date.</p>
            <a class="button secondary" href={site.demo.shop} target="_blank" rel="noreferrer">
              Visit the shop
              <Icon name="external" />
            </a>
          </div>
        </DemoOnly>
      )}
      {site.demo && <LastAccountControls site={site} wallet={wallet} />}
      {site.demo && cards.length > 0 && (
        <VersionSwitch site={site} onChanged={() => setEpoch(site.file.epoch)} />
      )}
      {toDelete && (
        <Confirm
          title={`Delete this ${labelsOf(site, toDelete).type}?`}
          verb="Delete card"
          onConfirm={() => remove(toDelete)}
          onClose={() => choose(undefined)}
        >
          <Facts rows={rowsOf(toDelete.attributes, labelsOf(site, toDelete))} />
          {!toDelete.revoked && (
            <p class="muted">To have it again, you would need a backup or a new card.</p>
          )}
        </Confirm>
      )}
    </Screen>
  );
}

const renewalOf = ({ id }: Credential): string => `#/cards/renew/${id}`;

function Entry(props: {
  site: Site;
  wallet: Wallet;
  card: Credential;
  isCurrent: boolean;
  onDelete: () => void;
}): VNode {
  const { site, wallet, card, isCurrent, onDelete } = props;
  const isForeign = validityOf(card, site) === 'other-issuers';
  return (
    <li class="stack tight">
      <Card card={card} site={site} />
      {isForeign && site.demo && (
        <p class="hint">
          The demo makes new keys each time it starts, so the shop no longer accepts this card.
        </p>
      )}
      {card.revoked && (
        <p class="hint">
          {isCurrent
            ? 'Its issuers have revoked it, so your wallet shows it to no site. If you did not expect that, contact them.'
            : 'Another card has taken its place, so you can delete this one.'}
        </p>
      )}
      {isCurrent && <NewVersion site={site} card={card} />}
      {!isCurrent && !card.revoked && (
        <p class="hint">An earlier version, kept for sites that do not know the new one yet.</p>
      )}
      <div class="row">
        {isCurrent && isRenewable(site, card) && (
          <a class="button quiet" href={renewalOf(card)}>
            <Icon name={card.revoked ? 'plus' : 'renew'} />
            {card.revoked ? 'Get a new card' : 'Renew'}
          </a>
        )}
        <ExportCopy wallet={wallet} card={card} />
        <Button kind="quiet" icon="trash" onClick={onDelete}>
          Delete
        </Button>
      </div>
    </li>
  );
}
