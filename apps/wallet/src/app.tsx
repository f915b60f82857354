import type { Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { AccessScreen } from './access/screen.js';
import { Layout } from './layout.js';
import { Tabs } from './tabs.js';
import type { SiteRequest } from './present/request.js';
import { PresentScreen } from './present/screen.js';
import type { Site } from './shared/site.js';

interface Props {
  site: Site;
  /** Whether this browser held a wallet when the page loaded. */
  exists: boolean;
  /** Set if a site has opened this window to ask for something. */
  siteRequest: Promise<SiteRequest> | undefined;
}

export function App({ site, exists, siteRequest }: Props): VNode {
  const [wallet, setWallet] = useState<Wallet>();
  const [wasOpen, setWasOpen] = useState(false);

  if (!wallet) {
    return (
      <Layout narrow>
        <AccessScreen exists={exists || wasOpen} isAsked={!!siteRequest} onOpen={setWallet} />
      </Layout>
    );
  }
  if (siteRequest) {
    return (
      <Layout narrow>
        <PresentScreen site={site} wallet={wallet} siteRequest={siteRequest} />
      </Layout>
    );
  }
  const lock = (): void => {
    wallet.close();
    setWallet(undefined);
    setWasOpen(true);
  };
  return <Tabs site={site} wallet={wallet} onLock={lock} />;
}
