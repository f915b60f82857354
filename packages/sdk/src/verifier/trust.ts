// Which committee a verifier believes for which type, and which values nobody has checked.

import { expectOptions } from '../runtime/bytes.js';
import {
  certificateFields,
  toCommitteeFile,
  selfAssertedOf,
  type CommitteeFile,
} from '../protocol/file.js';
import { findDefinition, nameOf, quote, unknownType } from '../credential/definition.js';
import { acceptorFor, type PresentationRequest, type Schema } from '../credential/query.js';
import { addressesOf } from '../protocol/addresses.js';
import { schemasOf } from '../protocol/schemas.js';
import type { CredentialDefinition } from '../credential/types.js';
import type { CertificateFields } from '../generated/types.js';
import { invalid, QuorateError } from '../runtime/errors.js';
import type { Publisher } from './revocation.js';
import { checkFile, Source } from './source.js';

/** A committee that is trusted for only some of its types, or whose changes are followed. */
export interface TrustedCommittee {
  /** Its file, as an object or JSON text. */
  file: CommitteeFile | string;
  /** Their names or definitions: all that `file` issues, unless given. */
  types?: readonly (string | CredentialDefinition)[] | undefined;
  /** Where its newest file is published. That can bring new versions and marks, but no further type. */
  url?: string | URL | undefined;
  /** Seconds between fetches of `url`: 600 unless given. */
  every?: number | undefined;
}

/** A type of credential that is accepted from one committee. */
export interface TrustedSchema extends Schema {
  /** The attributes whose values nobody checks. */
  selfAsserted: string[];
}

interface Entry {
  fields: CertificateFields;
  /** The newest that is known. */
  file: CommitteeFile;
  source: Source | undefined;
  /** By type, from every file so far. */
  marks: Map<string, string[]>;
  committee: string;
  isListed: boolean;
  /** Those of the file that the app gave, and those with the newest file's. */
  given: Schema[];
  schemas: Schema[];
}

/** That of each `Verifier`, by which W3C copies can be checked too. */
export const trusts: WeakMap<object, Trust> = /* @__PURE__ */ new WeakMap();

export class Trust {
  /** Never rejects. */
  readonly firstFetch: Promise<unknown>;
  readonly #entries: Entry[];
  #checked: Promise<void> | undefined;
  #schemas: TrustedSchema[] | undefined;

  constructor(trust: unknown) {
    if (!Array.isArray(trust) || trust.length === 0)
      throw invalid('trust must be a list of one or more committee files.');
    this.#entries = trust.map(readEntry);
    for (const [index, entry] of this.#entries.entries())
      if (!entry.isListed) this.#refuseOverlap(entry, index);
    this.firstFetch = Promise.all(
      this.#entries.map(async (entry, index) => {
        if (!entry.source) return;
        Trust.#poll(new WeakRef(this), index, entry.source.period);
        await this.#tryToFollow([entry]);
      }),
    );
  }

  /** By the clock, since a fetch on demand would tell the host when somebody visits. */
  static #poll(trust: WeakRef<Trust>, index: number, period: number): void {
    const timer = setInterval(() => {
      const alive = trust.deref();
      if (alive) void alive.#tryToFollow(alive.#entries.slice(index, index + 1));
      else clearInterval(timer);
    }, period);
    // It must not keep a Node process alive. A browser's timer is a number.
    (timer as { unref?(): void }).unref?.();
  }

  /** Checks the files' signatures on first use. */
  async schemas(): Promise<TrustedSchema[]> {
    await (this.#checked ??= this.#check());
    return (this.#schemas ??= this.#merge());
  }

  filesOf(committee: string): CommitteeFile[] {
    return this.#entries.filter((entry) => entry.committee === committee).map(({ file }) => file);
  }

  /** The committees that are trusted for a revocable type. */
  get publishers(): Publisher[] {
    const revocable = this.#entries.filter(({ schemas }) =>
      schemas.some(({ definition }) => definition.revocable),
    );
    return [...new Set(revocable.map(({ committee }) => committee))].map((committee) => {
      const addresses = this.filesOf(committee).flatMap(({ issuers }) =>
        issuers.flatMap(addressesOf),
      );
      return { committee, addresses: [...new Set(addresses)] };
    });
  }

  /** Another server may have made the request, from a newer file than this one has seen. */
  async schemasFor({ credentials: asked }: PresentationRequest): Promise<TrustedSchema[]> {
    await this.firstFetch;
    const known = await this.schemas();
    const isBehind = ({ committee }: Entry): boolean =>
      asked.some((entry) => {
        const ours = known
          .filter(acceptorFor(entry))
          .filter((each) => each.committee === committee);
        return ours.length < (entry.versions?.[committee]?.length ?? 0);
      });
    await this.#tryToFollow(
      this.#entries.filter((entry) => isBehind(entry) && entry.source?.allowExtraFetch()),
    );
    return this.schemas();
  }

  /** A source that fails leaves what is known in force. */
  async #tryToFollow(entries: Entry[]): Promise<void> {
    await this.follow(entries).catch(() => undefined);
  }

  async follow(entries = this.#entries): Promise<void> {
    await this.schemas();
    const outcomes = await Promise.allSettled(
      entries.map(async (entry) => {
        const file = await entry.source?.newerThan(entry.file);
        if (file && file.epoch > entry.file.epoch) this.#adopt(entry, file);
      }),
    );
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  #adopt(entry: Entry, file: CommitteeFile): void {
    const before = { ...entry };
    const schemas = [...entry.given, ...schemasOf(file, [...entry.marks.keys()])];
    const marks = [...entry.marks].map(
      ([type, names]) => [type, [...new Set([...names, ...selfAssertedOf(file, type)])]] as const,
    );
    Object.assign(entry, { file, schemas, marks: new Map(marks) });
    try {
      this.#schemas = this.#merge();
    } catch (error) {
      Object.assign(entry, before);
      throw error;
    }
  }

  async #check(): Promise<void> {
    try {
      for (const { fields } of this.#entries) await checkFile(fields);
    } catch (error) {
      // The WebAssembly may load next time.
      this.#checked = undefined;
      throw error;
    }
  }

  #merge(): TrustedSchema[] {
    // A presentation names only its committee, type and version, so those must settle the definition.
    const known = new Map<string, Schema>();
    for (const schema of this.#entries.flatMap(({ schemas }) => schemas)) {
      const name = `${schema.committee} ${nameOf(schema.definition)}`;
      if (JSON.stringify(known.get(name) ?? schema) !== JSON.stringify(schema)) {
        const message = `Two trusted files of one committee define "${schema.definition.type}" differently. Keep one.`;
        throw new QuorateError('invalid-committee', message);
      }
      known.set(name, schema);
    }
    // A mark is never removed, so one in any file of the committee counts.
    return [...known.values()].map((schema) => ({
      ...schema,
      selfAsserted: this.#entries
        .filter(({ committee }) => committee === schema.committee)
        .flatMap(
          ({ file, marks }) =>
            marks.get(schema.definition.type) ?? selfAssertedOf(file, schema.definition.type),
        ),
    }));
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
  const entry: TrustedCommittee =
    'file' in Object(given)
      ? expectOptions(given as TrustedCommittee, name, ['file', 'types', 'url', 'every'])
      : { file: given as CommitteeFile };
  const { types, url, every } = entry;
  const fields = certificateFields(entry.file);
  const file = toCommitteeFile(fields);
  // Without a url, an entry of this form has no other purpose, so a list that is missing was lost.
  const isListed = 'types' in entry || ('file' in Object(given) && url === undefined);
  if (isListed && !(types instanceof Array && types.length > 0))
    throw invalid(
      `${name}.types must be a list of one or more types, such as [${quote(file.credentials[0]?.type ?? 'ticket')}].`,
    );
  const definitions = schemasOf(file).map(({ definition }) => definition);
  const listed = (types ?? file.credentials).map((type) => {
    const definition = findDefinition(definitions, type);
    if (definition) return definition.type;
    throw unknownType(type, definitions);
  });
  const schemas = schemasOf(file, listed);
  return {
    fields,
    file,
    source: url === undefined ? undefined : new Source(name, url, every),
    marks: new Map(listed.map((type) => [type, selfAssertedOf(file, type)])),
    committee: file.keys.bbs.publicKey,
    isListed,
    given: schemas,
    schemas,
  };
}
