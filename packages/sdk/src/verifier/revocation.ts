// Keeps each committee's newest head and list in the store, which the servers behind an origin share.

import { decodeHead, digestOf } from '../credential/heads.js';
import { MAX_LIFETIME } from '../credential/query.js';
import { MAX_HEAD_AGE, MAX_HEAD_LEAD } from '../generated/types.js';
import { expectList, expectOptions } from '../runtime/bytes.js';
import { invalid, QuorateError } from '../runtime/errors.js';
import { fromBase64Url, toBase64Url } from '../runtime/text.js';
import { fetchHead, type Fetched } from './fetch-head.js';
import { usingStore, type RequestStore } from './request-store.js';

/** Seconds between tries. Of the ten minutes in which an order takes effect, it leaves one for the head. */
const REFRESH = 540;
/** The same after a try that failed, and when no head is usable. */
const RETRY = 60;
/** Seconds for which a request may name a head after that was replaced, or grew too old. */
const LAST_USE = MAX_LIFETIME + 120;
/** In characters, for the lists in memory. */
const CACHE_LENGTH = 2 ** 25;
const MAX_URLS = 256;
const PIECE = 2 ** 16;

/** How a verifier gets the lists of revoked credentials. */
export interface RevocationOptions {
  /** Addresses that serve `revocation/head` as issuers do, to ask in place of those in the committee files. */
  urls?: readonly (string | URL)[] | undefined;
  /** Seconds for which a list is used if no newer one comes: 86,400 unless given, and never more. */
  maxAge?: number | undefined;
}

/** A committee that has a revocable type, with its issuers' addresses. */
export interface Publisher {
  committee: string;
  addresses: readonly string[];
}

/** In base64url, and as bytes. */
interface ListFile {
  text: string;
  file: Uint8Array;
}

export interface CurrentList {
  /** In base64url, as is `list`. */
  head: string;
  digest: string;
  list: string;
}

export class RevocationLists {
  readonly #urls: string[] | undefined;
  readonly #maxAge: number;
  readonly #cache = new Map<string, ListFile>();
  /** By committee: the latest refresh, until it ends, and what failed in the last one. */
  readonly #refreshes = new Map<string, Promise<void>>();
  readonly #faults = new Map<string, string[]>();
  /** By committee: the newest that this process has fetched, since another may overwrite it with an older one. */
  readonly #newest = new Map<string, Fetched>();
  readonly #slow = new Set<string>();

  constructor(
    private readonly origin: string,
    private readonly store: RequestStore,
    options: RevocationOptions = {},
  ) {
    const { urls, maxAge = MAX_HEAD_AGE } = expectOptions(options, 'revocation', [
      'urls',
      'maxAge',
    ]);
    if (!(typeof maxAge === 'number' && maxAge > 0 && maxAge <= MAX_HEAD_AGE))
      throw invalid(`revocation.maxAge must be seconds, at most ${MAX_HEAD_AGE}.`);
    this.#maxAge = maxAge;
    if (urls === undefined) return;
    this.#urls = expectList(MAX_URLS, urls, 'revocation.urls', 'addresses').map(String);
    if (
      urls.length === 0 ||
      !this.#urls.every((url) => /^(http|ws)s?:/i.test(url) && URL.canParse(url))
    )
      throw invalid("revocation.urls must list web addresses, such as 'https://issuer.example'.");
  }

  /** The list for a request that is made now, if there is a usable one. It refreshes when that is due. */
  async current(publisher: Publisher): Promise<CurrentList | undefined> {
    const { committee } = publisher;
    // The time of a try is stored after its head, so it must be read first.
    const [tried, pause] = JSON.parse((await this.#get(`tried ${committee}`)) ?? '[0, 0]') as [
      number,
      number,
    ];
    const usable = await this.#usable(committee);
    if (Math.abs(Date.now() - tried) < (usable ? pause : RETRY) * 1000) return usable;
    await (this.#refreshes.get(committee) ?? this.#refreshInTurn(publisher));
    return this.#usable(committee);
  }

  /** Throws only if no usable list is left. */
  async refresh(publisher: Publisher): Promise<void> {
    await this.#refreshInTurn(publisher);
    if (!(await this.#usable(publisher.committee))) throw this.stale([publisher.committee]);
  }

  /** A list that an open request may name. */
  async file(committee: string, digest: string): Promise<Uint8Array | undefined> {
    return (await this.#list(committee, digest))?.file;
  }

  stale(committees: readonly string[]): QuorateError {
    const faults = committees.flatMap((committee) => this.#faults.get(committee) ?? []);
    const message = `No issuer has given a list of revoked credentials that is under ${this.#maxAge} seconds old. Check that they are up and in reach, and that this clock is right.`;
    return new QuorateError('stale-list', [message, ...faults.slice(0, 8)].join(' '));
  }

  /** One that began earlier may have missed what the caller knows of. */
  #refreshInTurn(publisher: Publisher): Promise<void> {
    const { committee } = publisher;
    const run = (): Promise<void> => this.#refresh(publisher);
    const turn = (this.#refreshes.get(committee)?.then(run, run) ?? run()).finally(() => {
      if (this.#refreshes.get(committee) === turn) this.#refreshes.delete(committee);
    });
    this.#refreshes.set(committee, turn);
    return turn;
  }

  async #refresh({ committee, addresses }: Publisher): Promise<void> {
    if (!this.store.put)
      throw invalid('A revocable type needs a store that has put. Add it, or use one of ours.');
    const began = Date.now();
    const { newest, isComplete, faults } = await fetchHead({
      committee,
      addresses: this.#urls ?? addresses,
      since: (await this.#stored(committee))?.time ?? 0,
      known: (digest) => this.file(committee, digest),
      slow: this.#slow,
    });
    this.#faults.set(committee, faults);
    if (newest) await this.#publish(committee, newest);
    const tried = JSON.stringify([began, isComplete ? REFRESH : RETRY]);
    await this.#put(`tried ${committee}`, tried, began + REFRESH * 1000);
  }

  async #publish(committee: string, fetched: Fetched): Promise<void> {
    const { head, time, digest, file } = fetched;
    const end = (time + MAX_HEAD_AGE + LAST_USE) * 1000;
    const { text } = this.#cache.get(digest) ?? this.#remember(digest, toBase64Url(file), file);
    await this.#put(`list ${committee} ${digest}`, text, end);
    // Last, since a store cannot compare and write at once, and other servers refresh at this time too.
    const old = await this.#stored(committee);
    if (old && old.time >= time) return;
    await this.#put(`head ${committee}`, head, end);
    this.#newest.set(committee, fetched);
    if (old && old.digest !== digest) await this.#retire(committee, old.digest);
  }

  async #retire(committee: string, digest: string): Promise<void> {
    const list = await this.#list(committee, digest);
    if (list)
      await this.#put(`list ${committee} ${digest}`, list.text, Date.now() + LAST_USE * 1000);
  }

  async #stored(
    committee: string,
  ): Promise<{ head: string; time: number; digest: string } | undefined> {
    const head = await this.#get(`head ${committee}`);
    if (head === undefined) return undefined;
    const signed = decodeHead(head);
    const { time } = signed.head;
    return isEarly(time) ? undefined : { head, time, digest: digestOf(signed) };
  }

  async #usable(committee: string): Promise<CurrentList | undefined> {
    let stored = await this.#stored(committee);
    const own = this.#newest.get(committee);
    if (own && !isEarly(own.time) && stored && stored.time < own.time) {
      await this.#publish(committee, own);
      stored = await this.#stored(committee);
    }
    if (!stored || Date.now() / 1000 - stored.time > this.#maxAge) return undefined;
    const list = await this.#list(committee, stored.digest);
    return list && { ...stored, list: list.text };
  }

  /** It is stored under its committee, since two can have the same one and replace it at different times. */
  async #list(committee: string, digest: string): Promise<ListFile | undefined> {
    const cached = this.#cache.get(digest);
    if (cached) return cached;
    const text = await this.#get(`list ${committee} ${digest}`);
    return text === undefined ? undefined : this.#remember(digest, text, fromBase64Url(text));
  }

  #remember(digest: string, text: string, file: Uint8Array): ListFile {
    let length = [...this.#cache.values()].reduce((sum, each) => sum + each.text.length, 0);
    for (const [oldest, each] of this.#cache) {
      if (length + text.length <= CACHE_LENGTH) break;
      length -= each.text.length;
      this.#cache.delete(oldest);
    }
    this.#cache.set(digest, { text, file });
    return { text, file };
  }

  #get(name: string): Promise<string | undefined> {
    return usingStore('requests', undefined, () => this.store.get(this.#key(name)));
  }

  #put(name: string, text: string, expires: number): Promise<void> {
    const put = async (): Promise<void> => this.store.put?.(this.#key(name), text, expires);
    return usingStore('requests', undefined, put);
  }

  /** A nonce has no space in it, so no request can name these. */
  #key(name: string): string {
    return `${this.origin} revocation ${name}`;
  }
}

/** A head that was taken while the clocks were ahead would hold up all that follow. */
function isEarly(time: number): boolean {
  return time > Date.now() / 1000 + MAX_HEAD_LEAD;
}

/** Copies each piece only when it is read, so that a slow reader holds no list of its own. */
export function streamOf(file: Uint8Array): ReadableStream<Uint8Array> {
  let offset = 0;
  return new ReadableStream({
    pull: (stream) =>
      offset < file.length ? stream.enqueue(file.slice(offset, (offset += PIECE))) : stream.close(),
  });
}
