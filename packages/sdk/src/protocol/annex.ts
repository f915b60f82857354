// What a committee file says beside its definitions: the types that it has retired, and the
// attributes that nobody checks. Only the shape is checked here.

import { expectOptions } from '../runtime/bytes.js';
import { attributesOf, quote, readDefinition, writeDefinition } from '../credential/definition.js';
import type { CredentialDefinition } from '../credential/types.js';
import { QuorateError } from '../runtime/errors.js';
import type { Reader, Writer } from '../runtime/wire.js';

const MAX_RETIRED = 1024;

/** By type, the names of attributes whose values the holder chooses. */
export type Marks = Readonly<Record<string, readonly string[]>>;

/** The types of a committee file or a proposal. */
export interface Catalogue {
  credentials?: readonly CredentialDefinition[] | undefined;
  retired?: readonly CredentialDefinition[] | undefined;
  selfAsserted?: Marks | undefined;
}

/** The issued types, and then the retired ones. */
export function typesOf({ credentials = [], retired = [] }: Catalogue): CredentialDefinition[] {
  return [...credentials, ...retired];
}

/** A type may be called `constructor`. */
export function marksOf({ selfAsserted = {} }: Catalogue, type: string): readonly string[] {
  return (Object.hasOwn(selfAsserted, type) && selfAsserted[type]) || [];
}

/** Appends the retired types and a flag for each attribute. `credentials` must have been checked. */
export function writeAnnex(writer: Writer, catalogue: Catalogue): Writer {
  const { credentials = [], retired = [], selfAsserted = {} } = catalogue;
  if (!Array.isArray(retired) || retired.length > MAX_RETIRED)
    throw invalid(`retired must be a list of at most ${MAX_RETIRED} definitions.`);
  const sorted = byType(retired as CredentialDefinition[]);
  writer.list(sorted, writeDefinition);
  const types = [...byType(credentials), ...sorted];
  checkMarks(selfAsserted, types);
  for (const definition of types) {
    const marked = marksOf(catalogue, definition.type);
    for (const { name } of attributesOf(definition)) writer.flag(marked.includes(name));
  }
  return writer;
}

/** Reads an encoding that follows `credentials`, and leaves out what is empty. */
export function readAnnex(
  reader: Reader,
  credentials: readonly CredentialDefinition[],
): { retired?: CredentialDefinition[]; selfAsserted?: Record<string, string[]> } {
  const retired = reader.list(MAX_RETIRED, readDefinition);
  const marks = [...credentials, ...retired].flatMap(({ type, attributes }) => {
    const marked = Object.keys(attributes).filter(() => reader.flag());
    return marked.length > 0 ? [[type, marked] as const] : [];
  });
  return {
    ...(retired.length > 0 && { retired }),
    ...(marks.length > 0 && { selfAsserted: Object.fromEntries(marks) }),
  };
}

/** A misspelt name would leave the attribute looking checked. */
export function checkMarks(marks: Marks, types: readonly CredentialDefinition[]): void {
  const shape =
    'selfAsserted must give a list of attributes for each type, as in { card: ["nick"] }.';
  if (Array.isArray(marks)) throw invalid(shape);
  for (const [type, names] of Object.entries(expectOptions(marks, 'selfAsserted'))) {
    const definition = types.find((each) => each.type === type);
    if (!definition)
      throw invalid(`selfAsserted names ${quote(type)}, which is no credential type.`);
    if (!Array.isArray(names)) throw invalid(shape);
    for (const name of names as unknown[]) {
      if (typeof name !== 'string' || !Object.hasOwn(definition.attributes, name))
        throw invalid(`selfAsserted names ${quote(name)}, which is no attribute of "${type}".`);
    }
  }
}

function byType(definitions: readonly CredentialDefinition[]): CredentialDefinition[] {
  const name = (each: CredentialDefinition): string => expectOptions(each, 'A definition').type;
  return [...definitions].sort((a, b) => (name(a) < name(b) ? -1 : 1));
}

function invalid(message: string): QuorateError {
  return new QuorateError('invalid-argument', message);
}
