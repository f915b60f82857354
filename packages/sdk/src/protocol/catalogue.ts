// The types that a committee issues or has retired, and the attributes that nobody checks. Only
// the shape is checked here.

import {
  expectDefinitions,
  findDefinition,
  quote,
  toDefinition,
} from '../credential/definition.js';
import type { CredentialDefinition } from '../credential/types.js';
import { MAX_RETIRED_TYPES, type RosterFields } from '../generated/types.js';
import { expectFlag, expectOptions } from '../runtime/bytes.js';
import { invalid } from '../runtime/errors.js';

type CatalogueFields = Pick<RosterFields, 'issued' | 'retired' | 'marks' | 'w3c'>;

/** By type, the names of attributes whose values the holder chooses. */
export type Marks = Readonly<Record<string, readonly string[]>>;

/** The types of a committee file or a proposal. */
export interface Catalogue {
  credentials?: readonly CredentialDefinition[] | undefined;
  retired?: readonly CredentialDefinition[] | undefined;
  selfAsserted?: Marks | undefined;
  reservesW3cHeaders?: boolean | undefined;
}

/** The issued types, and then the retired ones. */
export function typesOf({ credentials = [], retired = [] }: Catalogue): CredentialDefinition[] {
  return [...credentials, ...retired];
}

/** Whether accounts have handles, and the committee a list. A retired type counts. */
export function hasRevocable(catalogue: Catalogue): boolean {
  return typesOf(catalogue).some(({ revocable }) => revocable);
}

/** A type may be called `constructor`. */
export function marksOf({ selfAsserted = {} }: Catalogue, type: string): readonly string[] {
  return (Object.hasOwn(selfAsserted, type) && selfAsserted[type]) || [];
}

export function catalogueFields(catalogue: Catalogue): CatalogueFields {
  const { credentials = [], retired: dropped = [], selfAsserted = {} } = catalogue;
  const issued = expectDefinitions(credentials);
  const retired = expectDefinitions(dropped, 'retired', MAX_RETIRED_TYPES);
  checkMarks(selfAsserted, typesOf(catalogue));
  const marks = [...issued, ...retired].map((fields) => {
    const marked = marksOf(catalogue, toDefinition(fields).type);
    return fields.attributes.map(({ name }) => marked.includes(name));
  });
  const all = typesOf(catalogue);
  // The newest version speaks for its type.
  const copied = all.filter((each) => each.w3c && findDefinition(all, each.type) === each);
  const reservesHeaders = expectFlag(catalogue.reservesW3cHeaders, 'reservesW3cHeaders');
  const w3c = { reservesHeaders, types: copied.map(({ type }) => type).sort() };
  return { issued, retired, marks, w3c };
}

/** It leaves out what is empty. */
export function toCatalogue({ issued, retired, marks, w3c }: CatalogueFields): {
  credentials: CredentialDefinition[];
  retired?: CredentialDefinition[];
  selfAsserted?: Record<string, string[]>;
  reservesW3cHeaders?: true;
} {
  // A mark holds for every version of its type.
  const byType = new Map<string, string[]>();
  for (const [k, fields] of [...issued, ...retired].entries()) {
    const { type } = toDefinition(fields);
    const marked = fields.attributes
      .filter((_, index) => marks[k]?.[index])
      .map(({ name }) => name);
    if (marked.length > 0)
      byType.set(type, [...new Set([...(byType.get(type) ?? []), ...marked])].sort());
  }
  const entries = [...byType];
  const definitionsOf = (list: typeof issued): CredentialDefinition[] =>
    list
      .map(toDefinition)
      .map((each) => (w3c.types.includes(each.type) ? { ...each, w3c: true } : each));
  return {
    credentials: definitionsOf(issued),
    ...(retired.length > 0 && { retired: definitionsOf(retired) }),
    ...(w3c.reservesHeaders && { reservesW3cHeaders: true }),
    ...(entries.length > 0 && { selfAsserted: Object.fromEntries(entries) }),
  };
}

/** A misspelt name would leave the attribute looking checked. */
export function checkMarks(marks: Marks, types: readonly CredentialDefinition[]): void {
  const shape =
    'selfAsserted must give a list of attributes for each type, as in { card: ["nick"] }.';
  if (Array.isArray(marks)) throw invalid(shape);
  for (const [type, names] of Object.entries(expectOptions(marks, 'selfAsserted'))) {
    const definition = findDefinition(types, type);
    if (!definition)
      throw invalid(`selfAsserted names ${quote(type)}, which is no credential type.`);
    if (!Array.isArray(names)) throw invalid(shape);
    for (const name of names as unknown[]) {
      if (typeof name !== 'string' || !Object.hasOwn(definition.attributes, name))
        throw invalid(`selfAsserted names ${quote(name)}, which is no attribute of "${type}".`);
    }
  }
}
