import type { Wallet } from '@quorate/sdk';
import type { PasskeyStatus } from '@quorate/sdk/passkey';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

import { isSwapRunning } from './access/running-swaps.js';
import { BackupScreen } from './backup/screen.js';
import { CardsTab } from './cards-tab.js';
import { Layout } from './layout.js';
import { SettingsScreen } from './settings/screen.js';
import type { Site } from './shared/site.js';
import type { SwapsProps } from './swaps/index.js';
import { Busy, Button, Confirm, Failure, focusHeading, Icon, Screen, useHash } from './ui/index.js';

const TABS = [
  { href: '#/cards', label: 'Cards', icon: 'card' },
  { href: '#/swaps', label: 'Swaps', icon: 'swap' },
  { href: '#/backup', label: 'Backup', icon: 'shield' },
  { href: '#/settings', label: 'Settings', icon: 'key' },
] as const;

interface Props {
  site: Site;
  wallet: Wallet;
  passkey: PasskeyStatus;
  onLock: () => void;
  /** What stands above the screen. */
  children: ComponentChildren;
}

/** The unlocked wallet. */
export function Tabs({ site, wallet, passkey, onLock, children }: Props): VNode {
  const hash = useHash();
  // Only the demo supplies chains.
  const tabs = TABS.filter(({ label }) => label !== 'Swaps' || site.demo);
  const tab = tabs.find(({ href }) => hash.startsWith(href)) ?? TABS[0];
  const [restores, setRestores] = useState(0);
  const [isLocking, setLocking] = useState(false);
  const [swapNotice, setSwapNotice] = useState<VNode>();
  useLayoutEffect(focusHeading, [tab]);
  const lock = async (): Promise<void> => ((await isSwapRunning()) ? setLocking(true) : onLock());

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
      <Button kind="quiet" icon="lock" onClick={() => void lock()}>
        Lock
      </Button>
    </>
  );
  return (
    <Layout controls={controls}>
      {children}
      {swapNotice}
      {tab.label === 'Cards' && <CardsTab site={site} wallet={wallet} />}
      {tab.label === 'Backup' && (
        <BackupScreen wallet={wallet} onRestored={() => setRestores(restores + 1)} />
      )}
      {tab.label === 'Settings' && <SettingsScreen wallet={wallet} passkey={passkey} />}
      {/* Swaps go on behind the other tabs, and start afresh to take up those of a backup. */}
      <div hidden={tab.label !== 'Swaps'}>
        {site.demo && <Swaps key={restores} wallet={wallet} onNotice={setSwapNotice} />}
      </div>
      {isLocking && (
        <Confirm
          title="Lock during a swap?"
          verb="Lock anyway"
          onConfirm={() => Promise.resolve(onLock())}
          onClose={() => setLocking(false)}
        >
          <p>
            This locks your wallet in every tab, and a locked wallet cannot claim or refund. Unlock
            it before the swap’s deadline, or you may lose your coins.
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
