// Asks all of a committee's addresses for its head and list. None of them is trusted.

import { decodeHead, digestOf, MAX_LIST_BYTES } from '../credential/heads.js';
import { download } from '../runtime/body.js';
import { messageOf } from '../runtime/errors.js';
import { fromHex, toBase64Url } from '../runtime/text.js';
import { credentials } from '../wasm/verifier.js';

const TIMEOUT_MS = 3000;
/** Each address gets this long to deliver a list before the next is asked too. */
const HEAD_START_MS = 700;
/** Then all the rest are asked, so that no number of addresses can use up the time. */
const HEAD_STARTS = 2;
/** For the others to take their turn before an address that was too slow last time. */
const PENALTY_MS = 300;
const MAX_HEAD_BYTES = 1024;

export interface Fetched {
  /** In base64url. */
  head: string;
  time: number;
  digest: string;
  file: Uint8Array;
}

interface Wanted {
  committee: string;
  addresses: readonly string[];
  /** The earliest time of a head that is of use. */
  since: number;
  /** Gives a list that has been checked before. */
  known: (digest: string) => Promise<Uint8Array | undefined>;
  /** The addresses that have not delivered the last list that they were asked for. It is kept up to date. */
  slow: Set<string>;
}

interface Outcome {
  /** The newest valid head whose list is at hand. */
  newest: Fetched | undefined;
  /** Whether a valid head came, and none that is newer than `newest` and `since`. */
  isComplete: boolean;
  faults: string[];
}

export async function fetchHead(wanted: Wanted): Promise<Outcome> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const lists = new Map<string, ListDownload>();
  let latest = 0;
  const [found, faults]: [Fetched[], string[]] = [[], []];
  const ask = async (base: string): Promise<void> => {
    const bytes = await download(`${base}/revocation/head`, MAX_HEAD_BYTES, signal);
    const signed = decodeHead(bytes);
    const [{ time }, digest] = [signed.head, digestOf(signed)];
    const now = Math.floor(Date.now() / 1000);
    await credentials.call('headCheck', fromHex(wanted.committee), signed, now);
    latest = Math.max(latest, time);
    if (time < wanted.since) return;
    const list = lists.get(digest) ?? new ListDownload(digest, signal, wanted.slow);
    lists.set(digest, list);
    const file = (await wanted.known(digest)) ?? (await list.from(base));
    found.push({ head: toBase64Url(bytes), time, digest, file });
  };
  await Promise.all(
    wanted.addresses.map((address) => {
      const base = address.replace(/^ws/i, 'http').replace(/\/$/, '');
      return ask(base).catch((error: unknown) => faults.push(`${base}: ${messageOf(error)}`));
    }),
  );
  const newest = found.find(({ time }) => found.every((other) => other.time <= time));
  // An issuer may have given only this verifier a head that is newer than all of these.
  const isComplete = newest ? newest.time === latest : latest > 0 && latest < wanted.since;
  return { newest, isComplete, faults };
}

/** One list, which most often only one address has to send. */
class ListDownload {
  readonly #finished = new AbortController();
  #file: Uint8Array | undefined;
  readonly #asked = { slow: 0, others: 0 };

  constructor(
    private readonly digest: string,
    private readonly signal: AbortSignal,
    private readonly slow: Set<string>,
  ) {}

  async from(base: string): Promise<Uint8Array> {
    const signal = AbortSignal.any([this.signal, this.#finished.signal]);
    try {
      const isSlow = this.slow.has(base);
      const turn = Math.min(this.#asked[isSlow ? 'slow' : 'others']++, HEAD_STARTS);
      await pause(turn * HEAD_START_MS + (isSlow ? PENALTY_MS : 0), signal);
      signal.throwIfAborted();
      this.slow.add(base);
      const file = await download(`${base}/revocation/${this.digest}`, MAX_LIST_BYTES, signal);
      await credentials.call('listCheck', file, fromHex(this.digest), []);
      this.slow.delete(base);
      this.#file = file;
      this.#finished.abort();
    } catch (error) {
      if (!this.#file) throw error;
    }
    return this.#file;
  }
}

function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, signal.aborted ? 0 : milliseconds);
    signal.addEventListener('abort', () => (clearTimeout(timer), resolve()));
  });
}
