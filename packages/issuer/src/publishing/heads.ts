// The committee's newest head, and the newest that this node can serve with its list.

import { MAX_HEAD_LEAD, type Head } from '@quorate/sdk/internal/boundary';
import { decodeHead } from '@quorate/sdk/internal/protocol';
import { fromHex, toHex } from '@quorate/sdk/internal/runtime';

import type { Lists } from '../revocation/lists.js';
import type { SigningContext } from '../signing/context.js';
import { readList, readState, writeList, writeState } from '../store/revocation-state.js';
import { unixTime } from '../time.js';

export interface KnownHead extends Pick<Head, 'time'> {
  /** Signed, in base64url. */
  text: string;
  /** Of its list, in hex. */
  digest: string;
}

/** One from the future was signed by wrong clocks, and would hold up all that follow. */
export function knownHead(text: string | undefined): KnownHead | undefined {
  if (text === undefined) return undefined;
  const { time, list } = decodeHead(text).head;
  return time > unixTime() + MAX_HEAD_LEAD ? undefined : { text, time, digest: toHex(list) };
}

export class Heads {
  newest: KnownHead | undefined;
  published: KnownHead | undefined;
  /** The head and the number of orders with which publishing was last tried. */
  #tried = '';

  constructor(
    private readonly context: Pick<SigningContext, 'store' | 'firstThread' | 'file'>,
    private readonly lists: Lists,
  ) {}

  /** Stores a head if it is newer. Throws `invalid-list` if it is false, or of no use to a verifier. */
  async add(text: string): Promise<void> {
    const { store, firstThread, file } = this.context;
    const signed = decodeHead(text);
    const isNewer = (known: KnownHead | undefined): boolean =>
      signed.head.time > (known?.time ?? 0);
    if (!isNewer(this.newest)) return;
    await firstThread.call('headCheck', fromHex(file.keys.bbs.publicKey), signed, unixTime());
    await store.write(async (sql) => {
      if (isNewer(knownHead((await readState(sql, 'head')).head)))
        await writeState(sql, 'head', text);
    });
    if (isNewer(this.newest)) this.newest = knownHead(text);
  }

  /** Serves the newest head, if this node's orders give its list or gave it before. */
  async publish(orders: number): Promise<void> {
    const { newest } = this;
    const attempt = `${newest?.text} ${orders}`;
    if (!newest || attempt === this.#tried) return;
    const list = await this.lists.at(newest.time);
    await this.context.store.write(async (sql) => {
      const { published } = await readState(sql, 'published');
      const old = knownHead(published?.head);
      if (old && old.time > newest.time) return;
      const isOwn = list.digest === newest.digest;
      const file = isOwn ? list.file : await readList(sql, newest.digest);
      if (!file) return;
      await writeList(sql, { digest: newest.digest, file }, old?.digest);
      // An older list in a newer head may have dropped any of the orders.
      const upTo = isOwn ? list.upTo : old?.digest === newest.digest ? (published?.upTo ?? 0) : 0;
      await writeState(sql, 'published', { head: newest.text, upTo });
    });
    this.#tried = attempt;
  }
}
