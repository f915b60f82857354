import { useWorker } from '@quorate/sdk/worker';

import url from './worker.js?worker&url';

/** Moves all of the SDK's cryptography off the page's thread. */
export function startWorker(): void {
  // The page's only Trusted Types policy, and it yields no URL but this one.
  const policy = window.trustedTypes?.createPolicy('worker-url', { createScriptURL: () => url });
  useWorker(new Worker(policy?.createScriptURL(url) ?? url, { type: 'module' }));
}
