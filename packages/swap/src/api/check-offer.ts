import type { AbortOptions } from '@quorate/sdk';
import { abortable, expectAbortable } from '@quorate/sdk/internal/runtime';

import { environmentOfOffer } from '../engine/environment.js';
import { noticeBox, readNotice, saltOf } from '../protocol/notice.js';
import { decodeOffer, encodeOffer } from '../protocol/offer.js';

/** Milliseconds that the relay has to answer. */
const TIMEOUT = 5000;

/** `open` says only that the relay holds no word to the contrary, and `unknown` that it did not answer. */
export type OfferState = 'open' | 'taken' | 'withdrawn' | 'expired' | 'unknown';

/**
 * Asks the relay that an offer names whether its maker has closed it, without accepting it. That
 * relay learns the user's IP address.
 *
 * @throws `malformed` or `unsupported-version`.
 */
export async function checkOffer(offer: string, options: AbortOptions = {}): Promise<OfferState> {
  const { signal } = expectAbortable(options);
  const terms = decodeOffer(offer);
  const environment = environmentOfOffer(terms);
  if (!environment) return 'unknown';
  if (environment.now() >= terms.expires * 1000) return 'expired';
  const salt = saltOf(encodeOffer(terms));
  const box = noticeBox(salt);

  let done = (): void => undefined;
  const answered = new Promise<void>((resolve) => (done = resolve));
  const look = (): void => {
    if (relay.isKnown(box.name) || relay.isUnreachable) done();
  };
  const relay = environment.connectRelay(terms.relay, look);
  const timer = setTimeout(done, TIMEOUT);
  try {
    relay.read(box.name);
    look();
    await abortable(answered, signal);
    if (!relay.isKnown(box.name)) return 'unknown';
    const notice = readNotice(await box.open(relay.read(box.name)), salt, terms.channel);
    if (!notice) return 'open';
    return notice.taker === undefined ? 'withdrawn' : 'taken';
  } finally {
    clearTimeout(timer);
    relay.close();
  }
}
