// Finds the committees and versions whose credentials can answer what a verifier asks.

import { findDefinition, unknownType, versionOf } from '../credential/definition.js';
import { isNames, type RequestedCredential, type Schema } from '../credential/query.js';
import type { CredentialDefinition } from '../credential/types.js';
import { expectOptions } from '../runtime/bytes.js';
import { invalid } from '../runtime/errors.js';

type Query = Omit<RequestedCredential, 'type' | 'committees' | 'versions'> & {
  type: string | CredentialDefinition;
};

export interface Resolved {
  asked: RequestedCredential;
  schemas: Schema[];
}

const FIELDS = ['type', 'disclose', 'prove', 'equal', 'selfAsserted'];

export function resolveAll(queries: readonly Query[], trusted: readonly Schema[]): Resolved[] {
  for (const query of queries) expectOptions(query, 'A credential', FIELDS);
  const compared = queries.flatMap(({ equal }) => Object.values(equal ?? {}));
  return queries.map((query, k) => resolve(query, k === 0 ? compared : [], trusted));
}

function resolve(
  { type, ...question }: Query,
  compared: string[],
  trusted: readonly Schema[],
): Resolved {
  const { disclose, prove, equal, selfAsserted = [] } = question;
  if (!isNames(selfAsserted)) throw invalid('selfAsserted must be a list of attribute names.');
  const matching = trusted.filter(({ definition }) => findDefinition([definition], type));
  const name = matching[0]?.definition.type;
  if (name === undefined) {
    const offered = trusted.map(({ definition }) => definition);
    throw unknownType(type, offered, 'No committee is trusted for', 'The trusted types are');
  }
  const needed = [
    disclose ?? [],
    selfAsserted,
    compared,
    Object.keys({ ...prove, ...equal }),
  ].flat();
  const committees = [...new Set(matching.map(({ committee }) => committee))];
  const lists = committees.map((committee) => {
    const all = trusted
      .filter((each) => each.committee === committee && each.definition.type === name)
      .sort((a, b) => versionOf(a.definition) - versionOf(b.definition));
    const fitting = all.filter(({ definition }) =>
      needed.every((each) => Object.hasOwn(definition.attributes, each)),
    );
    // If none has it all, the check of the query says what the newest lacks.
    return fitting.length > 0 ? fitting : all.slice(-1);
  });
  const versions = lists
    .map(
      (list, k) =>
        [committees[k] as string, list.map(({ definition }) => versionOf(definition))] as const,
    )
    .filter(([, numbers]) => String(numbers) !== '1');
  const later = versions.length > 0 && { versions: Object.fromEntries(versions) };
  return { asked: { type: name, committees, ...later, ...question }, schemas: lists.flat() };
}
