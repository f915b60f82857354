import { abortable, expectAbortable, type AbortOptions } from '../../runtime/abort.js';
import { wrongType } from '../../runtime/bytes.js';
import { hasCode, invalid, overLimit, QuorateError } from '../../runtime/errors.js';
import { postStep } from '../post-step.js';
import { CHANNEL, secureUrl } from '../protocol.js';
import { forVisitor } from '../words.js';
import {
  ANY_WALLET,
  MAX_WALLET_ADDRESS,
  MODE,
  ROUTE,
  type Offered,
  type Progress,
  type Verdict,
} from './protocol.js';
import { showCodeField, showRequest } from './view.js';

const POLL_MS = 1000;
/** After these, the same post may work a moment later. */
const PASSING = ['unreachable', 'busy'] as const;

/** The options of `askByOpenid4vp`. */
export interface Openid4vpAskOptions extends AbortOptions {
  /** The name of one of the server's `requests` that has `openid4vp`. */
  request: string;
  /** Where the QR code or link is shown, and then the field for the short code. They go when the call ends. */
  element: Element;
  /**
   * A Quorate wallet's address, or another wallet's https endpoint ending in `?`. Unless given, the
   * request is an `openid4vp://` address, for whichever app takes those.
   */
  wallet?: string | undefined;
}

/**
 * Asks a wallet by OpenID4VP, and resolves once the server's `onVerified` has run. It shows a QR code
 * if the server's request has `crossDevice`, and otherwise a link. A wallet that declines says
 * nothing, so give the visitor a way to abort `signal`.
 *
 * @throws `refused` after three wrong codes. Otherwise as `askWallet`, with a message for the visitor.
 */
export async function askByOpenid4vp(options: Openid4vpAskOptions): Promise<void> {
  expectAbortable(options, ['request', 'element', 'wallet']);
  const { request: name, element, signal } = options;
  const prefix = prefixFor(options.wallet);
  if (typeof name !== 'string') throw invalid("request must name one of the server's requests.");
  if (!(element instanceof Element)) throw wrongType('element', 'an Element', element);

  const fields = { name, mode: MODE, page: location.href };
  const offered = await postStep<Offered>('request', fields, 'query', signal);
  const view = element.appendChild(document.createElement('div'));
  try {
    showRequest(view, prefix + offered.query, offered.crossDevice);
    if (!offered.crossDevice) return await hearReturnPage(offered, signal);
    const seconds = await pollForAnswer(offered, signal);
    await takeShortCode(view, { ...offered, seconds }, signal);
  } finally {
    view.remove();
  }
}

function prefixFor(wallet: string | undefined): string {
  if (wallet === undefined) return ANY_WALLET;
  const url = secureUrl(wallet);
  if (!url) throw invalid("wallet must be an https address, such as 'https://wallet.example/'.");
  const prefix = url.href.endsWith('?') ? url.href : new URL(ROUTE, url).href;
  if (prefix.length <= MAX_WALLET_ADDRESS) return prefix;
  throw overLimit(`wallet must have at most ${MAX_WALLET_ADDRESS - ROUTE.length} characters.`);
}

async function hearReturnPage({ state, seconds }: Offered, signal?: AbortSignal): Promise<void> {
  const channel = new BroadcastChannel(CHANNEL);
  const heard = new Promise<void>((resolve, reject) => {
    channel.onmessage = ({ data }: MessageEvent<{ ended?: string; code?: string }>) => {
      if (data.ended !== state) return;
      channel.postMessage({ heard: state });
      if (data.code) reject(forVisitor(data.code));
      else resolve();
    };
  });
  await until(Date.now() + seconds * 1000, heard, signal).finally(() => channel.close());
}

/** Gives the seconds that are left to type the code. */
async function pollForAnswer({ state, seconds }: Offered, signal?: AbortSignal): Promise<number> {
  for (const end = Date.now() + seconds * 1000; Date.now() < end;) {
    await abortable(new Promise((resolve) => setTimeout(resolve, POLL_MS)), signal);
    const reply = await postStep<Progress>('progress', { state }, 'answered', signal).catch(
      passing,
    );
    if ('answered' in reply && reply.answered) return reply.seconds;
  }
  throw forVisitor('expired');
}

async function takeShortCode(
  view: HTMLElement,
  { state, seconds }: Offered,
  signal?: AbortSignal,
): Promise<void> {
  const [typed, end] = [showCodeField(view), Date.now() + seconds * 1000];
  for (let remark = ''; ;) {
    const fields = { state, digits: await until(end, typed(remark), signal) };
    const reply = await postStep<Verdict>('confirm', fields, 'accepted', signal).catch(passing);
    if (reply instanceof QuorateError) remark = reply.message;
    else if (reply.accepted) return;
    else if (reply.triesLeft > 1)
      remark = `That is not the code. ${reply.triesLeft} tries are left.`;
    else if (reply.triesLeft === 1) remark = 'That is not the code. One try is left.';
    else throw new QuorateError('refused', 'The code was wrong three times. Please start again.');
  }
}

function passing(error: unknown): QuorateError {
  for (const code of PASSING) if (hasCode(error, code)) return error;
  throw error;
}

async function until<T>(end: number, work: Promise<T>, signal?: AbortSignal): Promise<T> {
  let timer = 0;
  const late = new Promise<never>((_, reject) => {
    timer = window.setTimeout(() => reject(forVisitor('expired')), end - Date.now());
  });
  return abortable(Promise.race([work, late]), signal).finally(() => clearTimeout(timer));
}
