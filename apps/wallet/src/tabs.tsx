import type { Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

import { BackupScreen } from './backup/screen.js';
import { CardsTab } from './cards-tab.js';
import { Layout } from './layout.js';
import type { Site } from './shared/site.js';
import type { SwapsProps } from './swaps/index.js';
import { Busy, Button, Confirm, Failure, focusHeading, Icon, Screen, useHash } from './ui/index.js';

const TABS = [
  { href: '#/cards', label: 'Cards', icon: 'card' },
  { href: '#/swaps', label: 'Swaps', icon: 'swap' },
  { href: '#/backup', label: 'Backup', icon: 'shield' },
] as const;

interface Props {
  site: Site;
  wallet: Wallet;
  onLock: () => void;
}

/** The unlocked wallet. */
export function Tabs({ site, wallet, onLock }: Props): VNode {
  const hash = useHash();
  // Only the demo supplies chains.
  const tabs = TABS.filter(({ label }) => label !== 'Swaps' || site.demo);
  const tab = tabs.find(({ href }) => hash.startsWith(href)) ?? TABS[0];
  const [restores, setRestores] = useState(0);
  const [isSwapping, setSwapping] = useState(false);
  const [isLocking, setLocking] = useState(false);
  useLayoutEffect(focusHeading, [tab]);

  const controls = (
    <>
      <nav class="tabs" aria-label="Wallet">
        {tabs.map(({ href, label, icon }) => (
          <a href={href} aria-current={href === tab.href ? 'page' : undefined}>
            <Icon name={icon} />
            {label}
          </a>
        ))}
      </nav>
      <Button kind="quiet" icon="lock" onClick={isSwapping ? () => setLocking(true) : onLock}>
        Lock
      </Button>
    </>
  );
  return (
    <Layout controls={controls}>
      {tab.label === 'Cards' && <CardsTab site={site} wallet={wallet} />}
      {tab.label === 'Backup' && (
        <BackupScreen wallet={wallet} onRestored={() => setRestores(restores + 1)} />
      )}
      {/* Swaps go on behind the other tabs, and start afresh to take up those of a backup. */}
      <div hidden={tab.label !== 'Swaps'}>
        {site.demo && <Swaps key={restores} wallet={wallet} onRunning={setSwapping} />}
      </div>
      {isLocking && (
        <Confirm
          title="Lock during a swap?"
          verb="Lock anyway"
          onConfirm={() => Promise.resolve(onLock())}
          onClose={() => setLocking(false)}
        >
          <p>
            A locked wallet cannot claim or refund. Unlock it before the swap’s deadline, or you may
            lose your coins.
          </p>
        </Confirm>
      )}
    </Layout>
  );
}

/** Loaded late, since the chains' code is most of the page's weight. */
function Swaps(props: SwapsProps): VNode {
  const [loaded, setLoaded] = useState<typeof import('./swaps/index.js')>();
  const [error, setError] = useState<unknown>();
  useEffect(() => void import('./swaps/index.js').then(setLoaded, setError), []);
  if (loaded) return <loaded.SwapsScreen {...props} />;
  return (
    <Screen title="Swaps">
      {error ? <Failure title="Reload to try again" error={error} /> : <Busy>Loading…</Busy>}
    </Screen>
  );
}
