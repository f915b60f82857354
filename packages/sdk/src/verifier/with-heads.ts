// Gives a request the heads and lists of its revocable types.

import { expectListsLength, headsOf } from '../credential/heads.js';
import type { Resolved } from './resolve.js';
import type { CurrentList, Publisher, RevocationLists } from './revocation.js';

export interface WithHeads {
  parts: Resolved[];
  /** By digest. Absent if no part has a head. */
  lists: Record<string, string> | undefined;
}

/** A committee without a usable list is left out. */
export async function withHeads(
  resolved: readonly Resolved[],
  publishers: readonly Publisher[],
  source: RevocationLists,
): Promise<WithHeads> {
  const revocableIn = ({ schemas }: Resolved): string[] =>
    schemas.filter(({ definition }) => definition.revocable).map(({ committee }) => committee);
  const needed = new Set(resolved.flatMap(revocableIn));
  const current = new Map<string, CurrentList>();
  await Promise.all(
    publishers.map(async (publisher) => {
      const list = needed.has(publisher.committee) && (await source.current(publisher));
      if (list) current.set(publisher.committee, list);
    }),
  );

  const parts = resolved.map((part): Resolved => {
    const revocable = revocableIn(part);
    if (revocable.length === 0) return part;
    const stays = (committee: string): boolean =>
      current.has(committee) || !revocable.includes(committee);
    const committees = part.asked.committees.filter(stays);
    if (committees.length === 0) throw source.stale(part.asked.committees);
    const heads = [...current]
      .filter(([committee]) => revocable.includes(committee))
      .map(([committee, { head }]) => [committee, head] as const);
    const versions = Object.entries(part.asked.versions ?? {}).filter(([each]) => stays(each));
    return {
      asked: { ...part.asked, committees, versions: orNone(versions), heads: orNone(heads) },
      schemas: part.schemas.filter(({ committee }) => stays(committee)),
    };
  });
  const lists = orNone([...current.values()].map(({ digest, list }) => [digest, list] as const));
  // No wallet would take more.
  headsOf(parts.map(({ asked }) => asked));
  expectListsLength(Object.values(lists ?? {}));
  return { parts, lists };
}

function orNone<T>(entries: readonly (readonly [string, T])[]): Record<string, T> | undefined {
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
