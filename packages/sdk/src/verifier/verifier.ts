import { expectOptions, isBytes, toBase64Url } from '../bytes.js';
import { decodeCommitteeFile, encodeCommitteeFile, type CommitteeFile } from '../committee/file.js';
import { findDefinition, unknownType } from '../credential/definition.js';
import {
  encodeQuery,
  expectLifetime,
  expectOrigin,
  expectPresentation,
  expectRequest,
  MAX_CREDENTIALS,
  MAX_SCOPE_LENGTH,
  NONCE_BYTES,
  VERSION,
  type Presentation,
  type PresentationRequest,
  type RequestedCredential,
  type Schema,
} from '../credential/query.js';
import { schemasOf } from '../credential/schemas.js';
import type {
  Attributes,
  AttributeSpecs,
  CredentialDefinition,
  Question,
} from '../credential/types.js';
import { QuorateError } from '../errors.js';
import { credentials } from '../wasm/credentials.js';
import { checkPresentation, type VerifiedCredential } from './check.js';
import { memoryRequestStore, usingStore, type RequestStore } from './request-store.js';

/** The options of `new Verifier`. */
export interface VerifierOptions {
  /** The verifier's own web origin, such as `'https://shop.example'`. */
  origin: string;
  /** The files of the committees whose credentials it accepts, as objects or JSON text. */
  trust: readonly (CommitteeFile | string)[];
  /** Where open requests are kept. Servers behind one origin must share it. */
  store?: RequestStore | undefined;
}

/** What a verifier asks of one credential. */
export interface CredentialQuery<
  S extends AttributeSpecs = AttributeSpecs,
  N extends keyof S = keyof S,
> extends Question<S, N> {
  /** The type's name, or its definition, which lets TypeScript check the attributes. */
  type: string | CredentialDefinition<S>;
}

/** What a verifier asks of a credential after the first. */
export interface FurtherCredentialQuery extends CredentialQuery {
  /** From its own attributes to those of the first credential that they must equal, unseen. */
  equal?: Record<string, string> | undefined;
}

/** The options of `verifier.createRequest`. */
export interface CreateRequestOptions<
  S extends AttributeSpecs = AttributeSpecs,
  N extends keyof S = keyof S,
> extends CredentialQuery<S, N> {
  /** Asks for a name that is the same each time this holder answers this origin and scope. */
  pseudonym?: boolean | { scope: string } | undefined;
  /** Up to three more credentials, which must belong to the same holder. */
  also?: readonly FurtherCredentialQuery[] | undefined;
  /** Seconds for which the request can be answered: 300 unless given, and at most 600. */
  expiresIn?: number | undefined;
}

/** What `verifier.verify` resolves to: the first credential, and all else that was proved. */
export interface Verified<Disclosed = Attributes> extends VerifiedCredential<Disclosed> {
  /** In hex, if it was asked for. */
  pseudonym: string | undefined;
  /** The further credentials, in the order asked. */
  also: VerifiedCredential[];
  /** The request that was answered. All of its predicates hold. */
  request: PresentationRequest<Disclosed>;
}

const REQUEST_OPTIONS = ['type', 'disclose', 'prove', 'pseudonym', 'also', 'expiresIn'];

/** Asks wallets for presentations, and checks them. It needs no contact with any issuer. */
export class Verifier {
  readonly #origin: string;
  readonly #certificates: Uint8Array[];
  readonly #store: RequestStore;
  #schemas: Schema[] | undefined;

  constructor(options: VerifierOptions) {
    const {
      origin,
      trust,
      store = memoryRequestStore(),
    } = expectOptions(options, 'options', ['origin', 'trust', 'store']);
    if (!Array.isArray(trust) || trust.length === 0) {
      throw new QuorateError(
        'invalid-argument',
        'trust must be a list of one or more committee files.',
      );
    }
    this.#origin = expectOrigin(origin);
    this.#certificates = trust.map(encodeCommitteeFile);
    this.#store = store;
  }

  /**
   * Makes a request that can be answered once.
   *
   * @throws `unknown-type`, `invalid-attribute` or `invalid-argument`, naming what is wrong.
   */
  async createRequest<S extends AttributeSpecs = AttributeSpecs, const N extends keyof S = never>(
    options: CreateRequestOptions<S, N>,
  ): Promise<PresentationRequest<Pick<Attributes<S>, N & keyof Attributes<S>>>> {
    const {
      pseudonym = false,
      also = [],
      expiresIn = 300,
      ...first
    } = expectOptions(options, 'options', REQUEST_OPTIONS);
    expectLifetime(expiresIn);
    if (!(also instanceof Array) || also.length >= MAX_CREDENTIALS) {
      throw new QuorateError(
        'invalid-argument',
        `also must be a list of at most ${MAX_CREDENTIALS - 1} credentials.`,
      );
    }
    const trusted = await this.#trusted();
    const parts = [first as CredentialQuery, ...also].map((query) => resolve(query, trusted));
    const draft: PresentationRequest = {
      version: VERSION,
      nonce: toBase64Url(crypto.getRandomValues(new Uint8Array(NONCE_BYTES))),
      time: Math.floor(Date.now() / 1000),
      credentials: parts.map(({ asked }) => asked),
      pseudonym: expectPseudonym(pseudonym),
    };
    // Committees may define one name differently, and the request must make sense for each.
    for (const [k, { schemas }] of parts.entries()) {
      for (const schema of schemas.slice(k === 0 ? 0 : 1)) {
        const choice = parts.map((part, other) =>
          other === k ? schema : (part.schemas[0] as Schema),
        );
        await credentials.call('queryCheck', encodeQuery(draft, this.#origin, choice));
      }
    }
    const json = JSON.stringify(draft, bytesAsText);
    const request = expectRequest(json);
    await this.#use((store) => store.add(this.#key(request), json, Date.now() + expiresIn * 1000));
    return request as PresentationRequest<never>;
  }

  /**
   * Checks that a presentation answers an open request of this verifier, and closes that request.
   * A verifier that makes more than one kind of request must pass the `request` that it expects,
   * or look at the one in the result: a visitor could otherwise answer an easier one.
   *
   * @throws `unknown-request`, `malformed`, `unknown-type`, `untrusted-committee`,
   * `invalid-presentation`, `invalid-attribute` or `invalid-proof`.
   */
  async verify<Disclosed = Attributes>(
    presentation: Presentation | string,
    options: { request?: PresentationRequest<Disclosed> | string | undefined } = {},
  ): Promise<Verified<Disclosed>> {
    const expected = expectOptions(options, 'options', ['request']);
    const answer = expectPresentation(presentation);
    const key = this.#key(answer);
    // A session that has lost its request must not fall back to accepting any.
    const wanted =
      !('request' in expected) ||
      (!!expected.request && expectRequest(expected.request).nonce === answer.nonce);
    const stored = wanted ? await this.#use((store) => store.get(key)) : undefined;
    if (stored === undefined) throw unknownRequest();
    const request = expectRequest(stored);
    const { proved } = await checkPresentation(
      answer,
      request,
      this.#origin,
      await this.#trusted(),
    );
    if (!(await this.#use((store) => store.remove(key)))) throw unknownRequest();
    const [first, ...also] = proved;
    return {
      ...first,
      pseudonym: answer.pseudonym || undefined,
      also,
      request,
    } as Verified<Disclosed>;
  }

  #key({ nonce }: { nonce: string }): string {
    return `${this.#origin} ${nonce}`;
  }

  async #trusted(): Promise<Schema[]> {
    if (this.#schemas) return this.#schemas;
    for (const certificate of this.#certificates) {
      await credentials.call('release', await credentials.call('committeeOpen', certificate));
    }
    const schemas = this.#certificates.map(decodeCommitteeFile).flatMap(schemasOf);
    // A presentation names only its committee and type, so those must settle the definition.
    const known = new Map<string, string>();
    for (const schema of schemas) {
      const [name, text] = [
        `${schema.committee} ${schema.definition.type}`,
        JSON.stringify(schema),
      ];
      if ((known.get(name) ?? text) !== text) {
        const message = `Two trusted files of one committee define "${schema.definition.type}" differently. Keep one.`;
        throw new QuorateError('invalid-committee', message);
      }
      known.set(name, text);
    }
    return (this.#schemas = schemas);
  }

  #use<T>(work: (store: RequestStore) => Promise<T>): Promise<T> {
    return usingStore('requests', () => work(this.#store));
  }
}

function expectPseudonym(pseudonym: unknown): PresentationRequest['pseudonym'] {
  if (typeof pseudonym === 'boolean') return pseudonym ? { scope: '' } : undefined;
  const { scope } = expectOptions(pseudonym as { scope: unknown }, 'pseudonym', ['scope']);
  if (typeof scope === 'string' && scope.length <= MAX_SCOPE_LENGTH) return { scope };
  throw new QuorateError(
    'invalid-argument',
    `pseudonym.scope must be a string of at most ${MAX_SCOPE_LENGTH} characters.`,
  );
}

function resolve(
  query: FurtherCredentialQuery,
  trusted: readonly Schema[],
): { asked: RequestedCredential; schemas: Schema[] } {
  const { type, ...question } = expectOptions(query, 'A credential', [
    'type',
    'disclose',
    'prove',
    'equal',
  ]);
  const schemas = trusted.filter(({ definition }) => findDefinition([definition], type));
  const [schema] = schemas;
  if (!schema)
    throw unknownType(
      type,
      trusted.map(({ definition }) => definition),
    );
  const committees = [...new Set(schemas.map(({ committee }) => committee))];
  return { asked: { type: schema.definition.type, committees, ...question }, schemas };
}

/** A `Buffer` has turned into an object by the time that a replacer gets it as its value. */
function bytesAsText(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  return isBytes(original) ? toBase64Url(original) : value;
}

function unknownRequest(): QuorateError {
  const message =
    'The presentation answers no open request: that one has expired, is used, or is not the one expected. Make a new request.';
  return new QuorateError('unknown-request', message);
}
