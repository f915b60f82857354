// The site's half of the exchange with a wallet. It needs no part of the SDK.

const CLOSED_POLL_MS = 200;

/**
 * Opens the wallet in a window and hands it a request, as JSON text. Resolves to the presentation,
 * or to `undefined` if the visitor closes the window. Call it straight from a click, or the
 * browser will block the window.
 */
export async function askWallet(
  wallet: string,
  getRequest: () => Promise<string>,
): Promise<unknown> {
  const popup = open(new URL('#/present', wallet), '_blank', 'popup,width=480,height=800');
  if (!popup) throw new Error('Your browser blocked the wallet’s window. Allow it and try again.');
  const { origin } = new URL(wallet);
  const finished = new AbortController();
  let poll: number | undefined;
  try {
    return await new Promise((resolve, reject) => {
      const hear = (event: MessageEvent<unknown>): void => {
        if (event.source !== popup || event.origin !== origin) return;
        const { type, presentation } = Object(event.data) as Record<string, unknown>;
        if (type === 'quorate:presentation') resolve(presentation);
        if (type !== 'quorate:ready') return;
        getRequest().then(
          (request) => popup.postMessage({ type: 'quorate:request', request }, origin),
          reject,
        );
      };
      addEventListener('message', hear, { signal: finished.signal });
      poll = window.setInterval(() => popup.closed && resolve(undefined), CLOSED_POLL_MS);
    });
  } finally {
    finished.abort();
    clearInterval(poll);
    popup.close();
  }
}
