import { abortable, expectAbortable, type AbortOptions } from '../runtime/abort.js';
import { MAX_CREDENTIALS, NONCE_BYTES } from '../generated/types.js';
import { expectList, expectOptions, isBytes } from '../runtime/bytes.js';
import { toBase64Url } from '../runtime/text.js';
import type { CommitteeFile } from '../protocol/file.js';
import {
  queryFields,
  expectLifetime,
  expectOrigin,
  expectPresentation,
  expectRequest,
  isScope,
  isPurpose,
  MAX_LIFETIME,
  MAX_PURPOSE_LENGTH,
  MAX_SCOPE_LENGTH,
  splitLists,
  VERSION,
  VERSION_WITH_HEADS,
  withOffer,
  type Presentation,
  type PresentationRequest,
  type Schema,
} from '../credential/query.js';
import type {
  Attributes,
  AttributeSpecs,
  CredentialDefinition,
  Question,
} from '../credential/types.js';
import { invalid, overLimit, QuorateError } from '../runtime/errors.js';
import { credentials } from '../wasm/verifier.js';
import { checkPresentation, type VerifiedCredential } from './check.js';
import { memoryRequestStore, usingStore, type RequestStore } from './request-store.js';
import { resolveAll } from './resolve.js';
import { RevocationLists, streamOf, type RevocationOptions } from './revocation.js';
import { checkNewRequest, forWallet, withMarks } from './self-asserted.js';
import { longestAnswer } from './size.js';
import { expectTicket, keepToTerms, spendTag, type TicketOptions } from './tickets.js';
import { Trust, trusts, type TrustedCommittee } from './trust.js';
import { withHeads } from './with-heads.js';

/** The options of `new Verifier`. */
export interface VerifierOptions {
  /** The verifier's own web origin, such as `'https://shop.example'`. */
  origin: string;
  /**
   * The files of the committees whose credentials it accepts, as objects or JSON text. Write one as
   * `{ file, types }` to accept only those types from it. Where two define one name, that is required.
   * Add `url` to follow the committee's changes.
   */
  trust: readonly (CommitteeFile | string | TrustedCommittee)[];
  /** Where open requests are kept. Servers behind one origin must share it. */
  store?: RequestStore | undefined;
  /** Revoked credentials are refused, by lists from the issuers. `false` accepts them, and asks no issuer. */
  revocation?: RevocationOptions | boolean | undefined;
}

/** What a verifier asks of one credential. */
export interface CredentialQuery<
  S extends AttributeSpecs = AttributeSpecs,
  N extends keyof S = keyof S,
  U extends keyof S = keyof S,
> extends Question<S, N> {
  /** The type's name, or its definition, which lets TypeScript check the attributes. */
  type: string | CredentialDefinition<S>;
  /**
   * The attributes that are asked about although no issuer checks them. Those that are disclosed
   * come back in `selfAsserted`, and what is proved of them is only the holder's word.
   */
  selfAsserted?: readonly (U & string)[] | undefined;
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
  U extends keyof S = keyof S,
>
  extends CredentialQuery<S, N, U>, AbortOptions {
  /** Asks for a name that is the same each time this holder answers this origin and scope. */
  pseudonym?: boolean | { scope: string } | undefined;
  /** Lets each holder pass only so often, without being recognised. It rules out `pseudonym`. */
  ticket?: TicketOptions | undefined;
  /** Up to three more credentials, which must belong to the same holder. */
  also?: readonly FurtherCredentialQuery[] | undefined;
  /** Why you ask, in at most 200 characters, which the wallet shows as your own words. Wallets of 0.1.0 refuse it. */
  purpose?: string | undefined;
  /** Seconds for which the request can be answered: at most 600. Unless given, 300, or with a ticket 600. */
  expiresIn?: number | undefined;
}

/** What `verifier.verify` resolves to: the first credential, and all else that was proved. */
export interface Verified<
  Disclosed = Attributes,
  SelfAsserted = Attributes,
> extends VerifiedCredential<Disclosed, SelfAsserted> {
  /** In hex, if it was asked for. */
  pseudonym: string | undefined;
  /**
   * Whether the pseudonym, or the limit of a ticket, stands for one account at the issuers. That holds only
   * for a revocable type whose list was checked. Otherwise one person may have several wallets.
   */
  onePerAccount: boolean;
  /** The further credentials, in the order asked. */
  also: VerifiedCredential[];
  /** The request that was answered. All of its predicates hold. */
  request: PresentationRequest<Disclosed, SelfAsserted>;
}

/** The options of `verifier.verify`. */
export interface VerifyPresentationOptions<
  Disclosed = Attributes,
  SelfAsserted = Attributes,
> extends AbortOptions {
  /**
   * The request that the server made for this visitor and this purpose, as an object or JSON text.
   * If a session has lost it, every answer is refused.
   */
  request: PresentationRequest<Disclosed, SelfAsserted> | string | undefined;
}

/** The values of the attributes with these names. */
type Picked<S extends AttributeSpecs, N> = Pick<Attributes<S>, N & keyof Attributes<S>>;

const REQUEST_OPTIONS = [
  'type',
  'disclose',
  'prove',
  'selfAsserted',
  'pseudonym',
  'ticket',
  'also',
  'purpose',
  'expiresIn',
];

/** Asks wallets for presentations, and checks them. It asks issuers for nothing but their revocation lists. */
export class Verifier {
  readonly #origin: string;
  readonly #trust: Trust;
  readonly #store: RequestStore;
  readonly #lists: RevocationLists;
  readonly #checksRevocation: boolean;

  constructor(options: VerifierOptions) {
    expectOptions(options, 'options', ['origin', 'trust', 'store', 'revocation']);
    const { origin, trust, store = memoryRequestStore(), revocation = true } = options;
    this.#origin = expectOrigin(origin);
    this.#lists = new RevocationLists(
      this.#origin,
      store,
      typeof revocation === 'boolean' ? {} : revocation,
    );
    this.#checksRevocation = revocation !== false;
    this.#trust = new Trust(trust);
    trusts.set(this, this.#trust);
    this.#store = store;
  }

  /**
   * Makes a request that can be answered once.
   *
   * @throws `unknown-type`, `invalid-attribute`, `invalid-argument` or `limit-exceeded`, naming what is wrong.
   * `stale-list` if the type is revocable, and no issuer has given a usable list.
   */
  async createRequest<
    S extends AttributeSpecs = AttributeSpecs,
    const N extends keyof S = never,
    const U extends keyof S = never,
  >(
    options: CreateRequestOptions<S, N, U>,
  ): Promise<PresentationRequest<Picked<S, Exclude<N, U>>, Picked<S, N & U>>> {
    expectAbortable(options, REQUEST_OPTIONS);
    const {
      pseudonym = false,
      ticket,
      also = [],
      purpose,
      expiresIn = ticket ? MAX_LIFETIME : 300,
      signal,
      ...first
    } = options;
    expectLifetime(expiresIn);
    if (ticket && pseudonym)
      throw invalid('A pseudonym would link the uses of a ticket. Ask for only one of them.');
    expectList(MAX_CREDENTIALS - 1, also, 'also', 'credentials');
    await abortable(this.#trust.firstFetch, signal);
    const trusted = await this.#trust.schemas();
    const resolved = resolveAll([first as CredentialQuery, ...also], trusted);
    const { parts, lists } = this.#checksRevocation
      ? await abortable(withHeads(resolved, this.#trust.publishers, this.#lists), signal)
      : { parts: resolved, lists: undefined };
    const now = Date.now();
    const time = Math.floor(now / 1000);
    const draft: PresentationRequest = {
      version: lists ? VERSION_WITH_HEADS : VERSION,
      nonce: toBase64Url(crypto.getRandomValues(new Uint8Array(NONCE_BYTES))),
      time,
      credentials: parts.map(({ asked }, k) => withOffer(asked, k)),
      pseudonym: expectPseudonym(pseudonym),
      ticket: ticket === undefined ? undefined : expectTicket(ticket, time),
      purpose: expectPurpose(purpose),
    };
    // Committees may define one name differently, and the request must make sense for each.
    for (const [k, { schemas }] of parts.entries()) {
      for (const schema of schemas.slice(k === 0 ? 0 : 1)) {
        const choice = parts.map((part, other) =>
          other === k ? schema : (part.schemas[0] as Schema),
        );
        await credentials.call('queryCheck', queryFields(draft, this.#origin, choice));
      }
    }
    const json = JSON.stringify(draft, bytesAsText);
    const request = expectRequest(json);
    checkNewRequest(request, trusted);
    await usingStore('requests', signal, async () => {
      if (draft.ticket) await keepToTerms(this.#store, this.#origin, draft.ticket);
      await this.#store.add(this.#key(request), json, now + expiresIn * 1000);
    });
    return { ...forWallet(request), ...(lists && { lists }) } as PresentationRequest<never, never>;
  }

  /**
   * Checks that a presentation answers `request`, which must be open, and closes that request.
   *
   * @throws `unknown-request`, `malformed`, `limit-exceeded`, `unknown-type`, `untrusted-committee`,
   * `invalid-presentation`, `invalid-attribute`, `invalid-proof`, or `replayed` for a spent ticket.
   */
  async verify<Disclosed = Attributes, SelfAsserted = Attributes>(
    presentation: Presentation | string,
    options: VerifyPresentationOptions<Disclosed, SelfAsserted>,
  ): Promise<Verified<Disclosed, SelfAsserted>> {
    const given: Partial<typeof options> = options ?? {};
    const { request: expected, signal } = expectAbortable(given, ['request']);
    if (!expected) {
      const message =
        "There is no request to check the presentation against. Keep the one that createRequest gave in the visitor's session, and call verify(presentation, { request }).";
      throw new QuorateError('unknown-request', message);
    }
    const key = this.#key(expectRequest(splitLists(expected).request));
    const text = await usingStore('requests', signal, () => this.#store.get(key));
    if (text === undefined) throw unknownRequest();
    const stored = expectRequest(text);
    const trusted = await abortable(this.#trust.schemasFor(stored), signal);
    const request = withMarks(stored, trusted);
    if (!request) {
      const message =
        'The request relies on a value that no issuer checks, or lets one credential count twice. Make a new request.';
      throw new QuorateError('unknown-request', message);
    }
    const answer = expectPresentation(presentation, longestAnswer(request, trusted));
    if (this.#key(answer) !== key) throw unknownRequest();
    const check = checkPresentation(answer, request, this.#origin, trusted, this.#lists);
    const { proved } = await abortable(check, signal);
    if (!(await usingStore('requests', signal, () => this.#store.remove(key))))
      throw unknownRequest();
    const [{ ticket }, tag = ''] = [request, answer.ticket];
    if (ticket)
      await usingStore('requests', signal, () => spendTag(this.#store, this.#origin, ticket, tag));
    const [first, ...also] = proved;
    return {
      ...first,
      pseudonym: answer.pseudonym || undefined,
      onePerAccount: request.credentials[0]?.heads?.[first?.committee ?? ''] !== undefined,
      also,
      request: forWallet(stored),
    } as Verified<Disclosed, SelfAsserted>;
  }

  /**
   * Fetches each `url` of `trust`, and then the revocation lists. The verifier also does both by itself.
   *
   * @throws `unreachable`, or `invalid-committee` for a file that is not that committee's. `stale-list`
   * only if no issuer answers and the last list is too old.
   */
  async refresh(options: AbortOptions = {}): Promise<void> {
    const { signal } = expectAbortable(options);
    const refreshLists = (): Promise<unknown> =>
      Promise.all(
        this.#trust.publishers.map(
          async (each) => this.#checksRevocation && this.#lists.refresh(each),
        ),
      );
    await abortable(this.#trust.follow().finally(refreshLists), signal);
  }

  /** The revocation list with this digest, if an open request may name it, for a site that sends requests without their `lists`. */
  async revocationList(
    digest: string,
    options: AbortOptions = {},
  ): Promise<ReadableStream<Uint8Array> | undefined> {
    const { signal } = expectAbortable(options);
    if (typeof digest !== 'string' || !/^[\da-f]{64}$/.test(digest)) return undefined;
    for (const { committee } of this.#trust.publishers) {
      const file = await abortable(this.#lists.file(committee, digest), signal);
      if (file) return streamOf(file);
    }
    return undefined;
  }

  #key({ nonce }: { nonce: string }): string {
    return `${this.#origin} ${nonce}`;
  }
}

function expectPseudonym(pseudonym: unknown): PresentationRequest['pseudonym'] {
  if (typeof pseudonym === 'boolean') return pseudonym ? { scope: '' } : undefined;
  const { scope } = expectOptions(pseudonym as { scope: unknown }, 'pseudonym', ['scope']);
  if (isScope(scope)) return { scope };
  const message = `pseudonym.scope must be a string of at most ${MAX_SCOPE_LENGTH} characters.`;
  throw typeof scope === 'string' ? overLimit(message) : invalid(message);
}

function expectPurpose(purpose: unknown): string | undefined {
  if (purpose === undefined || isPurpose(purpose)) return purpose;
  const message = `purpose must be text of 1 to ${MAX_PURPOSE_LENGTH} characters.`;
  const isLong = typeof purpose === 'string' && purpose.length > MAX_PURPOSE_LENGTH;
  throw isLong ? overLimit(message) : invalid(message);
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
