import { receiveSiteRequest as receive, type SiteRequest } from '@quorate/sdk/site/wallet';

export type { SiteRequest };

/** Such a request is here already, but for the lists of revoked cards, which come from the site. */
export const isInAddress = (): boolean => location.hash.includes('?');

export function receiveSiteRequest(): Promise<SiteRequest> | undefined {
  const request = receive();
  if (!request) return undefined;
  // A failure is shown later, once the wallet is unlocked.
  request.catch(() => undefined);
  // Forward, after going back to the site, must not bring up an unlocked wallet.
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
  return request;
}
