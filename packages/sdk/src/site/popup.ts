// Waits for the end of a request that a second window has taken to the wallet.

import { abortable, type AbortOptions } from '../runtime/abort.js';
import { ANSWERED, CHANNEL, OPENED, type Started } from './protocol.js';
import { forVisitor } from './words.js';

const POLL_MS = 250;

interface Asked extends Started, AbortOptions {
  name: string;
  popup: Window;
  /** Its origin. */
  wallet: string;
}

interface Wait {
  states: string[];
  resolve: (outcome: Promise<boolean>) => void;
}

/** The latest for each name. A visitor may ask again, and then answer in either window. */
const waits = /* @__PURE__ */ new Map<string, Wait>();

export async function awaitAnswer(asked: Asked): Promise<boolean> {
  const { name, popup, wallet, signal } = asked;
  const earlier = waits.get(name);
  const states = [...(earlier?.states ?? []), asked.state];
  const channel = new BroadcastChannel(CHANNEL);
  // An opener policy makes an open window look closed, so `closed` counts only between the
  // wallet's two messages, which no window that is cut off can send.
  let isInView = false;
  const hear = ({ source, origin, data }: MessageEvent<unknown>): void => {
    const { type } = Object(data) as { type?: unknown };
    if (source === popup && origin === wallet && (type === OPENED || type === ANSWERED))
      isInView = type === OPENED;
  };
  addEventListener('message', hear);
  let [poll, expiry] = [0, 0];
  const answer = new Promise<boolean>((resolve, reject) => {
    waits.set(name, { states, resolve });
    channel.onmessage = ({ data }: MessageEvent<{ ended?: string; code?: string }>) => {
      if (!data.ended || !states.includes(data.ended)) return;
      channel.postMessage({ heard: data.ended });
      if (data.code) reject(forVisitor(data.code));
      else resolve(true);
    };
    poll = window.setInterval(() => isInView && popup.closed && resolve(false), POLL_MS);
    expiry = window.setTimeout(() => reject(forVisitor('expired')), asked.seconds * 1000);
  });
  const outcome = abortable(answer, signal);
  earlier?.resolve(outcome);
  try {
    return await outcome;
  } finally {
    if (waits.get(name)?.states === states) waits.delete(name);
    removeEventListener('message', hear);
    clearInterval(poll);
    clearTimeout(expiry);
    channel.close();
  }
}
