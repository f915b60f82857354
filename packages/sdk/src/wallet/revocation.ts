// Checks the lists in a request, and finds the wallet's credentials on them.

import { expectListsLength, headsOf, invalidList } from '../credential/heads.js';
import type { PresentationRequest } from '../credential/query.js';
import { fromBase64Url, fromHex } from '../runtime/text.js';
import { credentials } from '../wasm/credentials.js';
import type { StoredCredential, WalletState } from './state.js';

export interface CheckedLists {
  /** By digest, in hex. */
  files: ReadonlyMap<string, Uint8Array>;
  /** The wallet's credentials that are listed, and not yet marked. */
  revoked: StoredCredential[];
}

/**
 * A verifier could test handles with a list of its own. So every list is checked, whichever
 * credentials the wallet holds, and what they say counts only if all are their committees'.
 */
export async function checkLists(
  request: PresentationRequest,
  given: unknown,
  held: readonly StoredCredential[],
): Promise<CheckedLists> {
  const heads = headsOf(request.credentials);
  const texts = heads.map(({ digest }) => (Object(given) as Record<string, unknown>)[digest]);
  if (!texts.every((text) => typeof text === 'string'))
    throw invalidList("is missing. Pass the request whole, with its field 'lists'");
  expectListsLength([...new Set(texts)]);
  for (const { committee, signed } of heads)
    await credentials.call('headCheck', readAs(fromHex, committee), signed, request.time);

  const [files, revoked] = [new Map<string, Uint8Array>(), [] as StoredCredential[]];
  for (const [k, { committee, signed, digest }] of heads.entries()) {
    const file = files.get(digest) ?? readAs(fromBase64Url, texts[k] as string);
    const unmarked = held.filter((each) => each.committee === committee && !each.revoked);
    const handles = [...new Set(unmarked.flatMap(({ handle }) => handle ?? []))];
    const encoded = handles.map((handle) => fromBase64Url(handle));
    const isListed = await credentials.call('listCheck', file, signed.head.list, encoded);
    const listed = new Set<string | undefined>(handles.filter((_, index) => isListed[index]));
    revoked.push(...unmarked.filter(({ handle }) => listed.has(handle)));
    files.set(digest, file);
  }
  return { files, revoked };
}

/** Marks all that share a handle with one of `revoked`. Another committee can copy a handle, so that counts too. */
export function withRevoked(state: WalletState, revoked: readonly StoredCredential[]): WalletState {
  if (revoked.length === 0) return state;
  const nameOf = ({ committee, handle }: StoredCredential): string => `${committee} ${handle}`;
  const names = new Set(revoked.map(nameOf));
  const marked = state.credentials.map((each) =>
    each.handle !== undefined && names.has(nameOf(each)) ? { ...each, revoked: true } : each,
  );
  return { ...state, credentials: marked };
}

export function revokedIn(...states: WalletState[]): StoredCredential[] {
  return states.flatMap(({ credentials }) => credentials.filter(({ revoked }) => revoked));
}

function readAs(decode: (text: string) => Uint8Array, text: string): Uint8Array {
  try {
    return decode(text);
  } catch {
    throw invalidList('is damaged');
  }
}
