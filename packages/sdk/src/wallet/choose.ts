// Picks the credentials for a request. A site can ask before any consent, so the work grows with the
// size of the request plus that of the wallet, never with the number of combinations.

import { quote } from '../credential/definition.js';
import {
  acceptorFor,
  queryFields,
  type PresentationRequest,
  type RequestedCredential,
} from '../credential/query.js';
import { differ, distinguishing, isRepeated } from '../credential/repeats.js';
import { QuorateError } from '../runtime/errors.js';
import { credentials } from '../wasm/credentials.js';
import { MAX_CREDENTIALS } from '../generated/types.js';
import { contentsOf, type StoredCredential } from './state.js';

/** One entry of a request, and what could answer it. */
interface Entry {
  asked: RequestedCredential;
  /** Newest first. If none meets the entry's predicates, just the newest. */
  candidates: StoredCredential[];
  /** It must differ in one of these attributes from each other credential of its type. */
  distinct: string[];
}

/** What could answer an entry, beside a given first credential. */
type Lookup = (first: StoredCredential) => StoredCredential[];

export interface Choice {
  /** One for each entry. If no choice fits, the nearest, of which Rust can say what is wrong. */
  chosen: StoredCredential[];
  /** A type of which `chosen` has two that the verifier would count as one. */
  repeated: string | undefined;
}

/** Prefers the newest credentials, which come first in `held`. */
export async function choose(
  request: PresentationRequest,
  origin: string,
  held: readonly StoredCredential[],
): Promise<Choice> {
  const all = request.credentials;
  const entries: Entry[] = [];
  for (const asked of all) {
    const found = ofType(asked, held);
    const fitting = found.length > 1 ? await meeting(request, asked, origin, found) : [];
    entries.push({
      asked,
      candidates: fitting.length > 0 ? fitting : found.slice(0, 1),
      distinct: isRepeated(all, asked.type) ? distinguishing(all, asked.type) : [],
    });
  }
  const [{ candidates: firsts }, ...further] = entries as [Entry, ...Entry[]];
  const lookups = further.map(lookupFor);

  const extend = (
    chosen: StoredCredential[],
    lists: StoredCredential[][],
  ): StoredCredential[] | undefined => {
    if (repeatedIn(chosen, entries) !== undefined) return undefined;
    const [list, ...rest] = lists;
    if (!list) return chosen;
    for (const next of list) {
      const whole = extend([...chosen, next], rest);
      if (whole) return whole;
    }
    return undefined;
  };
  let nearest: StoredCredential[] | undefined;
  for (const first of firsts) {
    const lists = lookups.map((lookup) => lookup(first));
    if (lists.some((list) => list.length === 0)) continue;
    const chosen = extend([first], lists);
    if (chosen) return { chosen, repeated: undefined };
    nearest ??= [first, ...lists.flatMap((list) => list.slice(0, 1))];
  }
  const first = firsts[0] as StoredCredential;
  const closest = further.map(({ candidates }, k) => lookups[k]?.(first)[0] ?? candidates[0]);
  nearest ??= [first, ...(closest as StoredCredential[])];
  return { chosen: nearest, repeated: repeatedIn(nearest, entries) };
}

function ofType(asked: RequestedCredential, held: readonly StoredCredential[]): StoredCredential[] {
  const found = held.filter(acceptorFor(asked));
  const live = found.filter(({ revoked }) => !revoked);
  if (live.length > 0) return live;
  if (found.length > 0) {
    const message = `The wallet's ${quote(asked.type)} has been revoked. Ask its issuers for a new one.`;
    throw new QuorateError('revoked', message);
  }
  const message = `The wallet has no ${quote(asked.type)} of a committee and version that this verifier accepts.`;
  throw new QuorateError('no-credential', message);
}

/** Those that are unexpired and meet the entry's predicates. Rust reads the entry once for each definition. */
async function meeting(
  request: PresentationRequest,
  asked: RequestedCredential,
  origin: string,
  found: readonly StoredCredential[],
): Promise<StoredCredential[]> {
  const alone = {
    ...request,
    credentials: [{ ...asked, equal: undefined, heads: undefined }],
    pseudonym: undefined,
    ticket: undefined,
  };
  const met = new Set<StoredCredential>();
  for (const group of groupBy(found, ({ definition }) => JSON.stringify(definition)).values()) {
    const query = queryFields(alone, origin, group.slice(0, 1));
    const fits = await credentials.call('presentationScreen', query, group.map(contentsOf));
    for (const [k, each] of group.entries()) if (fits[k]) met.add(each);
  }
  return found.filter((each) => met.has(each));
}

/** Files the candidates by the values that must equal the first credential's. */
function lookupFor({ asked: { equal = {} }, candidates, distinct }: Entry): Lookup {
  const [own, others] = [Object.keys(equal), Object.values(equal)];
  const lists = groupBy(candidates, (each) => keyOf(each, own));
  for (const [key, list] of lists) {
    // Each other entry can rule out one set of values, so a few different ones are enough to try.
    const different = groupBy(list, (each) => keyOf(each, distinct));
    const newest = [...different.values()].flatMap((same) => same.slice(0, 1));
    lists.set(key, newest.slice(0, MAX_CREDENTIALS));
  }
  return (first) => lists.get(keyOf(first, others)) ?? [];
}

function repeatedIn(
  chosen: readonly StoredCredential[],
  entries: readonly Entry[],
): string | undefined {
  return chosen.find(({ definition: { type }, attributes }, k) => {
    const { distinct } = entries[k] as Entry;
    const isSame = (other: StoredCredential): boolean =>
      other.definition.type === type && !differ(distinct, attributes, other.attributes);
    return distinct.length > 0 && chosen.slice(0, k).some(isSame);
  })?.definition.type;
}

/** Stored values are canonical, so equal ones have equal JSON. */
function keyOf({ attributes }: StoredCredential, names: readonly string[]): string {
  return JSON.stringify(names.map((name) => attributes[name]));
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.get(key)?.push(item) === undefined) groups.set(key, [item]);
  }
  return groups;
}
