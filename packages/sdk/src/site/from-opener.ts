// A request that comes by postMessage from the window that opened the wallet.

import { QuorateError } from '../runtime/errors.js';
import type { SiteRequest } from './site-request.js';

/** Resolves with the opener's first request. Later ones are ignored, so consent cannot shift. */
export function fromOpener(opener: Window): Promise<SiteRequest> {
  return new Promise((resolve) => {
    addEventListener('message', ({ source, origin, data }: MessageEvent<unknown>) => {
      const { type, request } = Object(data) as Record<string, unknown>;
      if (source !== opener || type !== 'quorate:request' || typeof request !== 'string') return;
      const answer: SiteRequest['answer'] = (presentation) =>
        new Promise((resolve) => {
          if (opener.closed) throw new QuorateError('closed', "The site's window is closed.");
          // If the opener has gone to another origin since, the browser drops the message.
          resolve(opener.postMessage({ type: 'quorate:presentation', presentation }, origin));
        });
      resolve({ origin, json: request, via: 'opener', answer });
    });
    opener.postMessage({ type: 'quorate:ready' }, '*');
  });
}
