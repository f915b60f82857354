// The JSON that verifier and wallet exchange, and the query that both build from it for Rust.

import {
  G1_BYTES,
  MAX_ATTRIBUTES,
  MAX_CREDENTIALS,
  NONCE_BYTES,
  type ProofVersion,
  type QueryFields,
} from '../generated/types.js';
import { expectOptions, isUint32 } from '../runtime/bytes.js';
import { fromBase64Url, fromHex } from '../runtime/text.js';
import { invalid, QuorateError } from '../runtime/errors.js';
import { copyJson, parseJson, type JsonLimits } from '../runtime/json.js';
import { attributesOf, definitionFields, versionOf } from './definition.js';
import { decodeHead, MAX_LISTS_LENGTH } from './heads.js';
import { indexOf, questionFields } from './question.js';
import type { Attributes, CredentialDefinition, Question } from './types.js';
import type { JsonValue } from './values.js';

export const VERSION = 1;
/** Of a request that has heads, which a wallet must not pass over. */
export const VERSION_WITH_HEADS = 2;
/** Of a presentation whose proof has the second format. */
export const VERSION_WITH_DIGITS = 2;
/** In base64url. */
const NONCE_LENGTH = Math.ceil((4 * NONCE_BYTES) / 3);
/** The most seconds for which a request stays open. */
export const MAX_LIFETIME = 600;
export const MAX_SCOPE_LENGTH = 256;
export const TICKET_FIELDS = ['scope', 'limit', 'from', 'until'];
export const MAX_PURPOSE_LENGTH = 200;
/** In characters. The longest proof that the limits on a request allow is shorter. */
export const MAX_PROOF_LENGTH = 2 ** 18;
/** The deepest value is in a `oneOf`. Full lists and attributes take under half of the values. */
const REQUEST_LIMITS: JsonLimits = { length: 2 ** 20, depth: 6, values: 2 ** 14 };
/** Each credential holds its values and a few fields. */
const PRESENTATION_SHAPE = { depth: 4, values: MAX_CREDENTIALS * (MAX_ATTRIBUTES + 8) };

declare const disclosed: unique symbol;

/** What a verifier asks of one credential. Values are in their JSON form. */
export interface RequestedCredential extends Question {
  type: string;
  /** The BBS public keys of the committees that are accepted. */
  committees: string[];
  /** By committee, the versions of the type that are accepted, where that is not just the first. */
  versions?: Record<string, number[]> | undefined;
  /** By committee, if the type is revocable: the signed head of the list that the credential must not be on. */
  heads?: Record<string, string> | undefined;
  /**
   * From its own attributes to those of the first credential that they must equal. On the first it is
   * empty, and says that the verifier reads presentations of version 2.
   */
  equal?: Record<string, string> | undefined;
  /** Where a type is named twice: the attributes that do not tell its credentials apart. */
  selfAsserted?: readonly string[] | undefined;
}

/** How often each holder may present. Times are in Unix seconds, and `until` is outside the window. */
export interface RequestedTicket {
  scope: string;
  limit: number;
  from: number;
  until: number;
}

/** What a verifier sends to a wallet. Plain JSON. */
export interface PresentationRequest<Disclosed = Attributes, SelfAsserted = Attributes> {
  version: number;
  nonce: string;
  /** When it was made, in Unix seconds. Credentials must be valid at this time. */
  time: number;
  credentials: RequestedCredential[];
  pseudonym?: { scope: string } | undefined;
  ticket?: RequestedTicket | undefined;
  /** Why the verifier asks, in its own words. */
  purpose?: string | undefined;
  /** By digest, the lists that its heads name. A wallet needs them, and `verify` does not. */
  lists?: Record<string, string> | undefined;
  /** Never present: it only carries the types of what is disclosed. */
  readonly [disclosed]?: [Disclosed, SelfAsserted];
}

/** What a wallet sends back. Plain JSON. Nothing in it is true until a `Verifier` says so. */
export interface Presentation {
  version: number;
  nonce: string;
  credentials: {
    type: string;
    version?: number;
    committee: string;
    attributes: Record<string, JsonValue>;
  }[];
  pseudonym?: string | undefined;
  /** The tag of the ticket that it spends. */
  ticket?: string | undefined;
  proof: string;
}

/** A type of credential as one committee issues it. Keys are in hex. */
export interface Schema {
  definition: CredentialDefinition;
  /** The committee's BBS key, which names it. */
  committee: string;
  /** Its key for the definition's scheme. */
  publicKey: string;
}

/** The one spelling of a web origin, since pseudonyms depend on it. */
export function expectOrigin(origin: unknown): string {
  const url = typeof origin === 'string' && URL.canParse(origin) ? new URL(origin) : undefined;
  if (url && ['https:', 'http:'].includes(url.protocol) && url.href === `${url.origin}/`)
    return url.origin;
  throw invalid("origin must be a scheme and host with no path, such as 'https://shop.example'.");
}

export function expectLifetime(expiresIn: unknown): void {
  if (typeof expiresIn === 'number' && expiresIn > 0 && expiresIn <= MAX_LIFETIME) return;
  throw invalid(`expiresIn must be seconds, at most ${MAX_LIFETIME}.`);
}

/** Says of a schema whether it may answer an entry of a request. */
export function acceptorFor({
  type,
  committees,
  versions = {},
}: RequestedCredential): (schema: Schema) => boolean {
  const accepted = new Map(committees.map((committee) => [committee, new Set([1])]));
  for (const [committee, list] of Object.entries(versions))
    if (accepted.has(committee)) accepted.set(committee, new Set(list));
  return ({ definition, committee }) =>
    definition.type === type && accepted.get(committee)?.has(versionOf(definition)) === true;
}

/**
 * Marks a request's first entry to say that the verifier reads presentations of version 2. Wallets of
 * release 0.1.0 refuse an unknown field, but pass over an empty `equal`, which its verifiers never write.
 */
export function withOffer(asked: RequestedCredential, index: number): RequestedCredential {
  return index === 0 ? { ...asked, equal: {} } : asked;
}

/** The newest version of a presentation that the request's verifier reads. */
export function offeredVersion({
  credentials: [first],
}: PresentationRequest<unknown, unknown>): number {
  return first?.equal ? VERSION_WITH_DIGITS : VERSION;
}

/** The format of the proof in a presentation of this version. */
export function proofVersion(version: number): ProofVersion {
  return version === VERSION ? 'one' : 'two';
}

/** One schema for each of the request's credentials. */
export function queryFields(
  request: PresentationRequest<unknown, unknown>,
  origin: string,
  schemas: readonly Schema[],
): QueryFields {
  const [first = []] = schemas.map(({ definition }) => attributesOf(definition));
  const parts = schemas.map(({ committee, publicKey, ...schema }, k) => {
    const { equal = {}, ...question } = request.credentials[k] as RequestedCredential;
    const definition = definitionFields(schema.definition);
    const pairs = Object.entries(expectOptions(equal, 'equal'))
      .map(([own, other]) => ({
        own: indexOf(definition.attributes, own),
        first: indexOf(first, other),
      }))
      .sort((a, b) => a.own - b.own);
    return {
      definition,
      committee: fromHex(committee),
      publicKey: fromHex(publicKey),
      question: questionFields(definition.attributes, question),
      equal: pairs,
    };
  });
  const scope = request.pseudonym?.scope.normalize('NFC');
  const ticket = request.ticket && {
    ...request.ticket,
    scope: request.ticket.scope.normalize('NFC'),
  };
  const heads = schemas.map(({ committee }, k) => {
    const head = request.credentials[k]?.heads?.[committee];
    return head === undefined ? undefined : decodeHead(head);
  });
  const { nonce, time } = request;
  return { origin, nonce: fromBase64Url(nonce), time, scope, parts, ticket, heads };
}

/** Takes `lists` out of a request, given as a value or as JSON text, before anything copies them. */
export function splitLists(value: unknown): { request: unknown; lists: unknown } {
  const limits = { ...REQUEST_LIMITS, length: REQUEST_LIMITS.length + MAX_LISTS_LENGTH };
  const mayHaveLists = typeof value === 'string' && value.includes('"lists"');
  const given = mayHaveLists ? parseJson(value, limits, 'The request') : value;
  if (typeof given !== 'object' || !given || !('lists' in given))
    return { request: value, lists: undefined };
  const { lists, ...request } = given;
  return { request, lists };
}

/** Checks the shape of a request without `lists`, given as a value or as JSON text. */
export function expectRequest(value: unknown): PresentationRequest {
  const shape = new Shape('request', [VERSION, VERSION_WITH_HEADS]);
  const request = shape.message(value, REQUEST_LIMITS, [
    'time',
    'credentials',
    'pseudonym',
    'ticket',
    'purpose',
  ]);
  shape.require(request.purpose === undefined || isPurpose(request.purpose), 'purpose');
  shape.require(isTime(request.time), 'time');
  if (request.pseudonym !== undefined) {
    const { scope } = shape.record(request.pseudonym, ['scope']);
    shape.require(isScope(scope), 'scope');
  }
  if (request.ticket !== undefined) {
    const { scope, limit, from, until } = shape.record(request.ticket, TICKET_FIELDS);
    shape.require(isScope(scope) && isUint32(limit) && isTime(from) && isTime(until), 'ticket');
  }
  const fields = ['committees', 'versions', 'disclose', 'prove', 'equal', 'selfAsserted'];
  if (request.version === VERSION_WITH_HEADS) fields.push('heads');
  for (const credential of shape.credentials(request, fields)) {
    const { committees, versions = {}, disclose = [], equal = {}, selfAsserted = [] } = credential;
    shape.require(Array.isArray(committees), 'committees');
    for (const list of Object.values(shape.record(versions)))
      shape.require(Array.isArray(list) && list.every(isUint32), 'versions');
    const { heads = {} } = credential;
    shape.require(isNames(Object.values(shape.record(heads))), 'heads');
    shape.require(isNames(disclose), 'disclose');
    shape.require(isNames(Object.values(shape.record(equal))), 'equal');
    shape.require(isNames(selfAsserted), 'selfAsserted');
  }
  return request as unknown as PresentationRequest;
}

/** Checks the shape of a presentation, given as a value or as JSON text of at most `length`. */
export function expectPresentation(value: unknown, length: number): Presentation {
  const shape = new Shape('presentation', [VERSION, VERSION_WITH_DIGITS]);
  const limits = { ...PRESENTATION_SHAPE, length };
  const presentation = shape.message(value, limits, [
    'credentials',
    'pseudonym',
    'ticket',
    'proof',
  ]);
  const { proof, pseudonym = '', ticket = '' } = presentation;
  shape.require(typeof proof === 'string' && proof.length <= MAX_PROOF_LENGTH, 'proof');
  // One spelling, since a verifier knows each by its text.
  for (const [name, point] of Object.entries({ pseudonym, ticket }))
    shape.require(point === '' || isEncoded(point, 2 * G1_BYTES, /^[0-9a-f]+$/), name);
  const fields = ['version', 'committee', 'attributes'];
  for (const { version = 1, committee, attributes } of shape.credentials(presentation, fields)) {
    shape.require(isUint32(version), 'version');
    shape.require(typeof committee === 'string', 'committee');
    shape.record(attributes);
  }
  return presentation as unknown as Presentation;
}

export function isScope(text: unknown): text is string {
  return typeof text === 'string' && text.length <= MAX_SCOPE_LENGTH;
}

function isTime(seconds: unknown): boolean {
  return Number.isSafeInteger(seconds) && Number(seconds) >= 0;
}

export function isPurpose(text: unknown): text is string {
  return typeof text === 'string' && text.length <= MAX_PURPOSE_LENGTH && text.trim() !== '';
}

export function isNames(list: unknown): list is string[] {
  return (
    Array.isArray(list) &&
    list.length <= MAX_ATTRIBUTES &&
    list.every((name) => typeof name === 'string')
  );
}

function isEncoded(text: unknown, length: number, digits: RegExp): boolean {
  return typeof text === 'string' && text.length === length && digits.test(text);
}

type Fields = Record<string, unknown>;

class Shape {
  constructor(
    private readonly what: string,
    private readonly versions: readonly unknown[],
  ) {}

  require(holds: boolean, field: string): void {
    if (!holds) throw new QuorateError('malformed', `The ${this.what} has no usable ${field}.`);
  }

  /** Takes a copy, so that nothing can change between a check and a use. */
  message(value: unknown, limits: JsonLimits, fields: string[]): Fields {
    const parsed = copyJson(value, limits, `The ${this.what}`);
    this.require(parsed !== undefined, 'JSON');
    const { version, nonce } = this.record(parsed);
    if (!this.versions.includes(version)) {
      this.require(typeof version === 'number', 'version');
      const message = `The ${this.what} is of another version. Update @quorate/sdk.`;
      throw new QuorateError('unsupported-version', message);
    }
    this.require(isEncoded(nonce, NONCE_LENGTH, /^[\w-]+$/), 'nonce');
    return this.record(parsed, ['version', 'nonce', ...fields]);
  }

  credentials({ credentials }: Fields, fields: string[]): Fields[] {
    const list: unknown[] = Array.isArray(credentials) ? credentials : [];
    const fits = list.length >= 1 && list.length <= MAX_CREDENTIALS;
    this.require(fits, `list of 1 to ${MAX_CREDENTIALS} credentials`);
    const records = list.map((each) => this.record(each, ['type', ...fields]));
    for (const { type } of records) this.require(typeof type === 'string', 'type');
    return records;
  }

  record(value: unknown, known?: string[]): Fields {
    try {
      return expectOptions(value as Fields, 'it', known);
    } catch {
      const fault = known ? `an object with no fields but ${known.join(', ')}` : 'a JSON object';
      throw new QuorateError('malformed', `The ${this.what}, or a part of it, is not ${fault}.`);
    }
  }
}
