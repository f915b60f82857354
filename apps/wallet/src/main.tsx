import { render } from 'preact';

import { readStored } from './access/stored.js';
import { App } from './app.js';
import { prepareFormats } from './cards/format.js';
import { Layout } from './layout.js';
import { prepareToReceive, receiveSiteRequest } from './present/request.js';
import { loadSite } from './shared/site.js';
import { startWorker } from './start-worker.js';
import { Failure, Screen } from './ui/index.js';

const root = document.getElementById('app') as HTMLElement;

async function start(): Promise<void> {
  // Not every static host can send the header that forbids this.
  if (window.top !== window) throw new Error('It does not run inside another page.');
  // First of all, so that a site cannot tell from its timing whether there is a wallet.
  await prepareToReceive();
  const siteRequest = receiveSiteRequest();
  startWorker();
  const [site, stored] = await Promise.all([loadSite(), readStored()]);
  render(<App site={site} atStart={stored} siteRequest={siteRequest} />, root);
  prepareFormats();
}

start().catch((error: unknown) =>
  render(
    <Layout narrow>
      <Screen title="The wallet could not start">
        <Failure error={error} />
      </Screen>
    </Layout>,
    root,
  ),
);
