// The heads in a request, each of which names one committee's list of revoked credentials.

import { signedHeadCodec } from '../generated/codecs.js';
import { MAX_LIST_SCALARS, type SignedHead } from '../generated/types.js';
import { overLimit, QuorateError } from '../runtime/errors.js';
import { fromBase64Url, toHex } from '../runtime/text.js';
import { Reader } from '../runtime/wire.js';

export const MAX_HEADS = 64;
export const MAX_LIST_BYTES = 32 * MAX_LIST_SCALARS;
/** For all lists of a request together, in characters of base64url. */
export const MAX_LISTS_LENGTH = 2 ** 24;

export interface NamedHead {
  committee: string;
  signed: SignedHead;
  /** Of its list, in hex. */
  digest: string;
}

/** It checks no signature. */
export function decodeHead(head: Uint8Array | string): SignedHead {
  try {
    const bytes = typeof head === 'string' ? fromBase64Url(head) : head;
    return Reader.whole(bytes, (reader) => signedHeadCodec().read(reader));
  } catch {
    throw invalidList('has a damaged head');
  }
}

export function digestOf({ head }: SignedHead): string {
  return toHex(head.list);
}

/** Each different head in a request's entries. */
export function headsOf(
  entries: readonly { heads?: Record<string, string> | undefined }[],
): NamedHead[] {
  const pairs = entries.flatMap(({ heads = {} }) => Object.entries(heads));
  const distinct = [...new Map(pairs.map((pair) => [pair.join(' '), pair])).values()];
  if (distinct.length > MAX_HEADS)
    throw overLimit(`A request names the revocation lists of at most ${MAX_HEADS} committees.`);
  return distinct.map(([committee, text]) => {
    const signed = decodeHead(text);
    return { committee, signed, digest: digestOf(signed) };
  });
}

export function expectListsLength(lists: readonly string[]): void {
  if (lists.reduce((sum, { length }) => sum + length, 0) > MAX_LISTS_LENGTH)
    throw overLimit(`A request's revocation lists take at most ${MAX_LISTS_LENGTH} characters.`);
}

export function invalidList(fault: string): QuorateError {
  return new QuorateError('invalid-list', `The list of revoked credentials ${fault}.`);
}
