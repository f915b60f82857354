// The wallet's half of the exchange with a site that has opened it at #/present.

import type { Presentation } from '@quorate/sdk';

export interface SiteRequest {
  /** From the browser. Nothing that the site says can change it. */
  origin: string;
  /** JSON text, not yet checked. */
  json: string;
  answer: (presentation: Presentation) => void;
}

/** Resolves with the opener's first request. Later ones are ignored, so consent cannot shift. */
export function receiveSiteRequest(): Promise<SiteRequest> | undefined {
  const opener = window.opener as Window | null;
  if (location.hash !== '#/present' || !opener) return undefined;
  return new Promise((resolve) => {
    addEventListener('message', ({ source, origin, data }: MessageEvent<unknown>) => {
      const { type, request } = Object(data) as Record<string, unknown>;
      if (source !== opener || type !== 'quorate:request' || typeof request !== 'string') return;
      resolve({
        origin,
        json: request,
        // If the opener has gone to another origin since, the browser drops the message.
        answer: (presentation) =>
          opener.postMessage({ type: 'quorate:presentation', presentation }, origin),
      });
    });
    opener.postMessage({ type: 'quorate:ready' }, '*');
  });
}
