// Asks all of a committee's addresses for its head and list. None of them is trusted.

import { decodeHead, digestOf, MAX_LIST_BYTES } from '../credential/heads.js';
import { download } from '../runtime/body.js';
import { messageOf } from '../runtime/errors.js';
import { fromHex, toBase64Url } from '../runtime/text.js';
import { credentials } from '../wasm/credentials.js';

const TIMEOUT_MS = 3000;
/** One address gets this long to deliver a list before a second is asked, and that before all others. */
const HEAD_START_MS = 400;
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
}

/** Gives the valid heads whose lists are at hand, newest first, and what failed at the other addresses. */
export async function fetchHeads(wanted: Wanted): Promise<{ found: Fetched[]; faults: string[] }> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const lists = new Map<string, ListDownload>();
  const [found, faults]: [Fetched[], string[]] = [[], []];
  const ask = async (base: string): Promise<void> => {
    const bytes = await download(`${base}/revocation/head`, MAX_HEAD_BYTES, signal);
    const signed = decodeHead(bytes);
    const [{ time }, digest] = [signed.head, digestOf(signed)];
    const now = Math.floor(Date.now() / 1000);
    await credentials.call('headCheck', fromHex(wanted.committee), signed, now);
    if (time < wanted.since) return;
    const list = lists.get(digest) ?? new ListDownload(digest, signal);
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
  return { found: found.sort((a, b) => b.time - a.time), faults };
}

/** One list, which most often only one address has to send. */
class ListDownload {
  readonly #finished = new AbortController();
  #file: Uint8Array | undefined;
  #asked = 0;

  constructor(
    private readonly digest: string,
    private readonly signal: AbortSignal,
  ) {}

  async from(base: string): Promise<Uint8Array> {
    const signal = AbortSignal.any([this.signal, this.#finished.signal]);
    try {
      await pause(Math.min(this.#asked++, 2) * HEAD_START_MS, signal);
      const file = await download(`${base}/revocation/${this.digest}`, MAX_LIST_BYTES, signal);
      await credentials.call('listCheck', file, fromHex(this.digest), []);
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
