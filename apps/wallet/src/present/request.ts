import type { Presentation } from '@quorate/sdk';
import type { Openid4vpCopyRequest } from '@quorate/sdk/site/openid4vp/wallet';
import { leaveWallet, receiveSiteRequest as receive } from '@quorate/sdk/site/wallet';

const OPENID4VP = '#/openid4vp?';
const isByOpenid4vp = location.hash.startsWith(OPENID4VP);

/** The page leaves for the site, or the site has the answer and names no page, or says nothing. */
export type Sent = 'accepted' | 'received' | 'unconfirmed';

interface Exchange<Answer> {
  origin: string;
  via: 'link' | 'opener' | 'openid4vp';
  answer: (answer: Answer) => Promise<Sent>;
}

export type SiteRequest = Exchange<Presentation> & { json: string };
export type CopyRequest = Exchange<object> & Omit<Openid4vpCopyRequest, 'answer'>;
export type AnyRequest = SiteRequest | CopyRequest;

/** Any other request is here already, but for the lists of revoked cards, which come from the site. */
export const isFromOpener = (): boolean => location.hash === '#/present';

const loadReader = (): Promise<typeof import('@quorate/sdk/site/openid4vp/wallet')> =>
  import('@quorate/sdk/site/openid4vp/wallet');

/** Loads the code that the page's request needs. If that fails, `receiveSiteRequest` says so. */
export async function prepareToReceive(): Promise<void> {
  if (isByOpenid4vp) await loadReader().catch(() => undefined);
}

export function receiveSiteRequest(): Promise<AnyRequest> | undefined {
  // A camera app may open a request in a tab that has the wallet already. Starting afresh locks
  // it, so a window's opener cannot put another request under the user's finger.
  addEventListener('hashchange', () => location.hash.startsWith(OPENID4VP) && location.reload());
  const request = isByOpenid4vp ? readAddress(location.href) : fromSiteKit();
  if (!request) return undefined;
  // A failure is shown later, once the wallet is unlocked.
  request.catch(() => undefined);
  // Forward, after going back to the site, must not bring up an unlocked wallet.
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
  return request;
}

export function leave(): void {
  // If the tab had the wallet before the request, going back stays in this page.
  if (isByOpenid4vp) addEventListener('hashchange', () => location.reload());
  leaveWallet();
}

export async function readAddress(address: string): Promise<AnyRequest> {
  const { readOpenid4vp } = await loadReader();
  const request = await readOpenid4vp(address);
  const answer = async (given: object): Promise<Sent> =>
    (await request.answer(given as Presentation)) ? 'accepted' : 'received';
  return { ...request, via: 'openid4vp', answer };
}

function fromSiteKit(): Promise<SiteRequest> | undefined {
  return receive()?.then((request) => ({
    ...request,
    answer: (presentation) =>
      request
        .answer(presentation)
        .then(() => (request.via === 'link' ? 'accepted' : 'unconfirmed')),
  }));
}
