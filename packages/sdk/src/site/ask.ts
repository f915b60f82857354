import { abortable, expectAbortable, type AbortOptions } from '../runtime/abort.js';
import { optionalChoice } from '../runtime/bytes.js';
import { invalid } from '../runtime/errors.js';
import { awaitAnswer } from './popup.js';
import { postStep } from './post-step.js';
import { MODES, secureUrl, type Mode, type Started } from './protocol.js';
import { forVisitor } from './words.js';

/** The options of `askWallet`. */
export interface AskOptions extends AbortOptions {
  /** The wallet's address, such as `'https://wallet.example/'`. */
  wallet: string;
  /** The name of one of the server's `requests`. */
  request: string;
  /** `'popup'` unless given. `'redirect'` leaves the page, and loads it again after the answer. */
  mode?: Mode | undefined;
}

/**
 * Asks the visitor's wallet. Call it straight from a click. It resolves to `true` once the server's
 * `onVerified` has run, and to `false` if the visitor is seen to leave the wallet without sharing.
 * Where headers hide the wallet's window from the page, it waits for an answer until the request expires.
 *
 * @throws `expired`, `busy`, `unreachable`, `unknown-request`, `stale-list`, `unsupported-runtime` or
 * `internal`, each with a message for the visitor.
 */
export async function askWallet(options: AskOptions): Promise<boolean> {
  const { request: name, signal } = expectAbortable(options, ['wallet', 'request', 'mode']);
  const mode = optionalChoice(MODES, options.mode, 'mode') ?? 'popup';
  const wallet = secureUrl(options.wallet);
  if (!wallet) throw invalid("wallet must be an https address, such as 'https://wallet.example/'.");
  if (typeof name !== 'string') throw invalid("request must name one of the server's requests.");

  if (mode === 'redirect') {
    location.assign(new URL((await start(name, mode, signal)).fragment, wallet));
    // Going back may bring this page to life again.
    const back = new Promise((resolve) => addEventListener('pageshow', resolve, { once: true }));
    await abortable(back, signal);
    return false;
  }

  // Browsers allow a window only during the click, so it opens before its address is known.
  const popup = open('', '_blank', 'popup,width=480,height=800');
  if (!popup) throw forVisitor('unsupported-runtime');
  try {
    const started = await start(name, mode, signal);
    if (popup.closed) return false;
    popup.location.replace(new URL(started.fragment, wallet));
    return await awaitAnswer({ ...started, name, popup, wallet: wallet.origin, signal });
  } finally {
    popup.close();
  }
}

function start(name: string, mode: Mode, signal: AbortSignal | undefined): Promise<Started> {
  return postStep<Started>('request', { name, mode, page: location.href }, 'fragment', signal);
}
