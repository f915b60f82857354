import type { Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { Gate } from './access/gate.js';
import { Frame } from './frame.js';
import { Home } from './home.js';
import type { Visit } from './present/opener.js';
import { PresentScreen } from './present/screen.js';
import type { Site } from './site.js';

interface Props {
  site: Site;
  /** Whether this browser held a wallet when the page loaded. */
  exists: boolean;
  /** Set if a site has opened this window to ask for something. */
  visit: Promise<Visit> | undefined;
}

export function App({ site, exists, visit }: Props): VNode {
  const [wallet, setWallet] = useState<Wallet>();
  const [wasOpen, setWasOpen] = useState(false);

  if (!wallet) {
    return (
      <Frame narrow>
        <Gate exists={exists || wasOpen} isAsked={visit !== undefined} onOpen={setWallet} />
      </Frame>
    );
  }
  if (visit) {
    return (
      <Frame narrow>
        <PresentScreen site={site} wallet={wallet} visit={visit} />
      </Frame>
    );
  }
  const lock = (): void => {
    wallet.close();
    setWallet(undefined);
    setWasOpen(true);
  };
  return <Home site={site} wallet={wallet} onLock={lock} />;
}
