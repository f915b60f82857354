import type { Credential, Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

import { IssuanceScreen } from './issuance/screen.js';
import type { Site } from './shared/site.js';
import { Failure, go, Screen, useHash } from './ui/index.js';
import { CardList } from './cards/list.js';

/** `#/cards` lists them, `#/cards/new` gets one, and `#/cards/renew/ID` replaces one. */
export function CardsTab({ site, wallet }: { site: Site; wallet: Wallet }): VNode | null {
  const hash = useHash();
  const [, , action, id] = hash.split('/');
  const [cards, setCards] = useState<Credential[]>();
  const [error, setError] = useState<unknown>();
  const reload = (): Promise<void> => wallet.credentials().then(setCards, setError);
  useEffect(() => {
    // Another window may have added a card.
    const refresh = (): void => void reload();
    refresh();
    addEventListener('focus', refresh);
    return () => removeEventListener('focus', refresh);
  }, [wallet]);

  if (error !== undefined) {
    return (
      <Screen title="Your cards">
        <Failure title="Lock the wallet and unlock it again" error={error} />
      </Screen>
    );
  }
  if (!cards) return null;
  if (action !== 'new' && action !== 'renew') {
    const remove = (card: Credential): Promise<void> => wallet.remove(card.id).then(reload);
    return <CardList site={site} wallet={wallet} cards={cards} onDelete={remove} />;
  }
  return (
    <IssuanceScreen
      key={hash}
      site={site}
      wallet={wallet}
      replaces={cards.find((card) => card.id === id)}
      back={{ href: '#/cards', label: 'Your cards' }}
      onStored={reload}
      next={{ label: 'See your cards', onClick: () => go('#/cards') }}
    />
  );
}
