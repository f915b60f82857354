// Which committee a verifier believes for which type, and which values nobody has checked.

import { expectOptions } from '../runtime/bytes.js';
import {
  certificateFields,
  toCommitteeFile,
  selfAssertedOf,
  type CommitteeFile,
} from '../protocol/file.js';
import { findDefinition, quote, unknownType } from '../credential/definition.js';
import type { Schema } from '../credential/query.js';
import { schemasOf } from '../protocol/schemas.js';
import type { CredentialDefinition } from '../credential/types.js';
import type { CertificateFields } from '../generated/types.js';
import { invalid, QuorateError } from '../runtime/errors.js';
import { credentials } from '../wasm/credentials.js';

/** A committee that is trusted for some of its types, and for no others. */
export interface TrustedCommittee {
  /** Its file, as an object or JSON text. */
  file: CommitteeFile | string;
  /** Their names or definitions. */
  types: readonly (string | CredentialDefinition)[];
}

/** A type of credential that is accepted from one committee. */
export interface TrustedSchema extends Schema {
  /** The attributes whose values nobody checks. */
  selfAsserted: string[];
}

interface Entry {
  fields: CertificateFields;
  file: CommitteeFile;
  committee: string;
  isListed: boolean;
  schemas: Schema[];
}

export class Trust {
  readonly #entries: Entry[];
  #schemas: TrustedSchema[] | undefined;

  constructor(trust: unknown) {
    if (!Array.isArray(trust) || trust.length === 0)
      throw invalid('trust must be a list of one or more committee files.');
    this.#entries = trust.map(readEntry);
    for (const [index, entry] of this.#entries.entries())
      if (!entry.isListed) this.#refuseOverlap(entry, index);
  }

  /** Checks the files' signatures on first use. */
  async schemas(): Promise<TrustedSchema[]> {
    if (this.#schemas) return this.#schemas;
    for (const { fields } of this.#entries) {
      const certificate = await credentials.call('certificateEncode', fields);
      await credentials.call('certificateCheck', certificate, undefined, []);
    }
    // A presentation names only its committee and type, so those must settle the definition.
    const known = new Map<string, Schema>();
    for (const schema of this.#entries.flatMap(({ schemas }) => schemas)) {
      const name = `${schema.committee} ${schema.definition.type}`;
      if (JSON.stringify(known.get(name) ?? schema) !== JSON.stringify(schema)) {
        const message = `Two trusted files of one committee define "${schema.definition.type}" differently. Keep one.`;
        throw new QuorateError('invalid-committee', message);
      }
      known.set(name, schema);
    }
    // A mark is never removed, so one in any file of the committee counts.
    return (this.#schemas = [...known.values()].map((schema) => ({
      ...schema,
      selfAsserted: this.#entries
        .filter(({ committee }) => committee === schema.committee)
        .flatMap(({ file }) => selfAssertedOf(file, schema.definition.type)),
    })));
  }

  /** An entry without a list is trusted for all that it defines, which no other entry may put in doubt. */
  #refuseOverlap({ committee, schemas }: Entry, index: number): void {
    const remedy = `Write trust[${index}] as { file, types }, with the types that you trust it for.`;
    const types = schemas.map(({ definition }) => definition.type);
    for (const [other, entry] of this.#entries.entries()) {
      if (entry.committee === committee) {
        if (!entry.isListed) continue;
        throw invalid(
          `trust[${other}] lists the types of the same committee as trust[${index}]. ${remedy}`,
        );
      }
      const shared = entry.schemas.find(({ definition }) => types.includes(definition.type));
      if (!shared) continue;
      throw invalid(
        `The committees of trust[${index}] and trust[${other}] both define "${shared.definition.type}". ${remedy}`,
      );
    }
  }
}

function readEntry(given: unknown, index: number): Entry {
  const name = `trust[${index}]`;
  const isListed = 'file' in Object(given);
  const { file: source, types } = isListed
    ? expectOptions(given as TrustedCommittee, name, ['file', 'types'])
    : { file: given, types: [] };
  const fields = certificateFields(source);
  const file = toCommitteeFile(fields);
  if (isListed && !(types instanceof Array && types.length > 0))
    throw invalid(
      `${name}.types must be a list of one or more types, such as [${quote(file.credentials[0]?.type ?? 'ticket')}].`,
    );
  const listed = types.map((type) => {
    const definition = findDefinition(file.credentials, type);
    if (definition) return definition;
    throw unknownType(type, file.credentials);
  });
  const schemas = schemasOf(file).filter(
    ({ definition }) => !isListed || listed.includes(definition),
  );
  return { fields, file, committee: file.keys.bbs.publicKey, isListed, schemas };
}
