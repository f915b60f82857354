import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { useLock } from './access/lock.js';
import { NewsNotice, type News, type OnOpen } from './access/news.js';
import { AccessScreen } from './access/screen.js';
import { useStored, type Stored } from './access/stored.js';
import { Layout } from './layout.js';
import { Tabs } from './tabs.js';
import type { AnyRequest } from './present/request.js';
import { PresentScreen } from './present/screen.js';
import type { Site } from './shared/site.js';

interface Props {
  site: Site;
  /** What this browser held when the page loaded. */
  atStart: Stored;
  /** Set if a site has opened this window to ask for something. */
  siteRequest: Promise<AnyRequest> | undefined;
}

export function App({ site, atStart, siteRequest }: Props): VNode {
  const stored = useStored(atStart);
  const { wallet, locked, open, lockAll } = useLock();
  const [news, setNews] = useState<News>();

  if (!wallet) {
    const onOpen: OnOpen = (opened, told) => {
      open(opened);
      setNews(told);
    };
    return (
      <Layout narrow>
        {/* With another wallet in the store it begins again, so no consent to erase carries over. */}
        <AccessScreen
          key={stored.id}
          stored={stored}
          locked={locked}
          isAsked={!!siteRequest}
          onOpen={onOpen}
        />
      </Layout>
    );
  }
  const notice = news && <NewsNotice {...news} />;
  if (siteRequest) {
    return (
      <Layout narrow>
        {notice}
        <PresentScreen site={site} wallet={wallet} siteRequest={siteRequest} />
      </Layout>
    );
  }
  return (
    <Tabs site={site} wallet={wallet} passkey={stored.passkey} onLock={lockAll}>
      {notice}
    </Tabs>
  );
}
