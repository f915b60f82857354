// The second window, in which the holder signs in. A provider's headers may cut it off from this
// one, so it answers over a channel, and nobody can tell whether it has been closed.

import { invalid, QuorateError } from '../runtime/errors.js';

const CHANNEL = 'quorate-sign-in';

export interface SignInWindow {
  /** Resolves to the address that the provider sends the holder back to. */
  authorize: (url: URL) => Promise<string>;
  close(): void;
}

export function openWindow(): SignInWindow {
  if (typeof window === 'undefined') throw invalid('Outside a web page, signIn needs authorize.');
  const popup = window.open('', '_blank', 'popup,width=500,height=720');
  if (!popup) {
    const message = 'The browser blocked the window to sign in. Call signIn straight from a click.';
    throw new QuorateError('unsupported-runtime', message);
  }
  // The provider's pages must not be able to send this one elsewhere.
  popup.opener = null;
  const channel = new BroadcastChannel(CHANNEL);
  let hasLeft = false;
  return {
    authorize: (url) =>
      new Promise((resolve, reject) => {
        if (popup.closed) return reject(new QuorateError('closed', 'The sign-in was closed.'));
        channel.onmessage = ({ data }: MessageEvent<string>) => {
          // Another tab may be signing in too.
          if (stateIn(new URL(data)) === stateIn(url)) resolve(data);
        };
        hasLeft = true;
        popup.location.replace(url);
      }),
    close() {
      channel.close();
      if (!hasLeft) popup.close();
    },
  };
}

/** Call it in the page at `sign-in/<id>/`. It hands the provider's answer to `signIn`, and closes the window. */
export function finishSignIn(): void {
  const channel = new BroadcastChannel(CHANNEL);
  channel.postMessage(location.href);
  channel.close();
  history.replaceState(null, '', location.pathname);
  window.close();
}

function stateIn({ searchParams, hash }: URL): string | null {
  return searchParams.get('state') ?? new URLSearchParams(hash.slice(1)).get('state');
}
