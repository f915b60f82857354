import { fromBase64Url, toBase64Url, toHex } from '../runtime/text.js';
import { attributesOf, laterVersion, quote, type Attribute } from '../credential/definition.js';
import {
  queryFields,
  MAX_LIFETIME,
  offeredVersion,
  proofVersion,
  type Presentation,
  type PresentationRequest,
  type RequestedCredential,
} from '../credential/query.js';
import { digestOf } from '../credential/heads.js';
import { disclosedBy, predicatesOf, questionFields } from '../credential/question.js';
import type { Attributes, Predicates } from '../credential/types.js';
import { decodeValues, valuesToJson } from '../credential/values.js';
import { hasCode, QuorateError } from '../runtime/errors.js';
import { credentials } from '../wasm/credentials.js';
import type { Holdings, QueryFields } from '../generated/types.js';
import { choose } from './choose.js';
import type { CheckedLists } from './revocation.js';
import { contentsOf, type StoredCredential, type WalletState } from './state.js';
import { mayRepeat, NO_TICKETS, unused, type Device, type Offer } from './tickets.js';

/** How many seconds the verifier's clock may differ from ours. */
const MAX_SKEW = 600;

/** All that a verifier would learn of one credential, besides that it has not expired. */
export interface PreviewedCredential {
  /** The credential that would be used. The verifier does not learn this. */
  id: string;
  type: string;
  /** Of the type, if it is not the first. */
  version?: number;
  committee: string;
  /** The values that are revealed. */
  attributes: Attributes;
  /** The optional attributes that are revealed to be absent. */
  absent: string[];
  /** What is proved of other values. */
  predicates: Predicates;
  /** From its attributes to those of the first credential that they are proved to equal. */
  equal: Record<string, string>;
}

/** The ticket that an answer would spend. The verifier learns only that one was left. */
export interface PreviewedTicket {
  scope: string;
  limit: number;
  from: Date;
  until: Date;
  /** How many this device has, before this one. */
  left: number;
  /** A backup was imported during the window. If another copy spent this ticket, the verifier refuses it and can link the two visits. */
  mayRepeat: boolean;
}

/** All that a verifier would learn. With several credentials, it learns that one holder has them. */
export interface Preview {
  origin: string;
  /** Why the verifier asks, in its own words, which nobody has checked. Show it as text. */
  purpose?: string | undefined;
  credentials: PreviewedCredential[];
  /** By which this origin would recognise the holder again, within the scope. */
  pseudonym: { value: string; scope: string } | undefined;
  ticket: PreviewedTicket | undefined;
}

interface Part {
  held: StoredCredential;
  asked: RequestedCredential;
  disclosed: Attribute[];
  values: readonly Uint8Array[];
}

/** What a proof is made from. */
interface Inputs {
  request: PresentationRequest;
  origin: string;
  seed: string;
  chosen: readonly StoredCredential[];
}

/** The credentials that answer a request, and what each reveals. */
export interface Disclosure extends Inputs {
  parts: Part[];
  pseudonym: string | undefined;
  ticket: (Offer & Pick<PreviewedTicket, 'left' | 'mayRepeat'>) | undefined;
}

export function expectFresh(request: PresentationRequest): void {
  // A verifier that could name any time could search for the expiry.
  const age = Date.now() / 1000 - request.time;
  // A ticket would be spent for nothing on a request that no verifier still has.
  if (age < -MAX_SKEW || age > MAX_LIFETIME + (request.ticket ? 0 : MAX_SKEW)) {
    const message =
      "The request is too old or from the future. Check this device's clock, and ask for a new one.";
    throw new QuorateError('expired', message);
  }
}

/** Prefers the newest credentials. With `ids`, it considers no others. */
export async function disclosureFor(
  request: PresentationRequest,
  origin: string,
  state: WalletState,
  ids: readonly string[] | undefined,
  device: Device,
): Promise<Disclosure> {
  const allowed = ids && new Set(ids);
  const usable = state.credentials.filter(({ id }) => allowed?.has(id) ?? true).reverse();
  const { chosen, repeated } = await choose(request, origin, usable);
  const inputs = { request, origin, seed: state.seed, chosen };
  const { answers, pseudonym } = await withHoldings(inputs, (...args) =>
    credentials.call('presentationPreview', ...args),
  );
  if (repeated !== undefined) {
    const message = `The verifier asks for several of ${quote(repeated)}, and the wallet has too few that differ in what they would disclose.`;
    throw new QuorateError('unsatisfied', message);
  }
  const parts = chosen.map((held, k) => {
    const asked = request.credentials[k] as RequestedCredential;
    const disclosed = disclosedBy(attributesOf(held.definition), asked);
    return { held, asked, disclosed, values: answers[k] as readonly Uint8Array[] };
  });
  const ticket = await ticketFor(inputs, state, device);
  return { ...inputs, parts, pseudonym: pseudonym && toHex(pseudonym), ticket };
}

async function ticketFor(
  { request, origin, chosen }: Inputs,
  { tickets = NO_TICKETS }: WalletState,
  device: Device,
): Promise<Disclosure['ticket']> {
  if (!request.ticket) return undefined;
  const base = await credentials.call('ticketBase', queryFields(request, origin, chosen));
  const offer = { ...request.ticket, base: toHex(base as Uint8Array), origin, device };
  return { ...offer, left: unused(tickets, offer).length, mayRepeat: mayRepeat(tickets, offer) };
}

function previewTicket(ticket: NonNullable<Disclosure['ticket']>): PreviewedTicket {
  const { scope, limit, from, until, left, mayRepeat } = ticket;
  return {
    scope,
    limit,
    from: new Date(from * 1000),
    until: new Date(until * 1000),
    left,
    mayRepeat,
  };
}

export function previewOf({
  request,
  origin,
  parts,
  pseudonym: value,
  ticket,
}: Disclosure): Preview {
  const pseudonym =
    value === undefined ? undefined : { value, scope: request.pseudonym?.scope ?? '' };
  return {
    origin,
    purpose: request.purpose,
    credentials: parts.map(previewPart),
    pseudonym,
    ticket: ticket && previewTicket(ticket),
  };
}

function previewPart({ held, asked, disclosed, values }: Part): PreviewedCredential {
  const { id, definition, committee } = held;
  const all = attributesOf(definition);
  const attributes = decodeValues(disclosed, values);
  const absent = disclosed
    .map(({ name }) => name)
    .filter((name) => !Object.hasOwn(attributes, name));
  // Read back from the fields, so that what is shown is what is proved.
  const predicates = predicatesOf(all, questionFields(all, asked));
  const equal = { ...asked.equal };
  return {
    id,
    type: definition.type,
    ...laterVersion(definition),
    committee,
    attributes,
    absent,
    predicates,
    equal,
  };
}

/** `counter` is that of the ticket, if one is asked for. It must have been stored as used. */
export async function presentationOf(
  disclosure: Disclosure,
  files: CheckedLists['files'],
  counter?: number,
): Promise<Presentation> {
  const { request, parts, pseudonym } = disclosure;
  const version = offeredVersion(request);
  const format = proofVersion(version);
  const { proof, tag } = await withHoldings<{ proof: Uint8Array; tag?: Uint8Array }>(
    disclosure,
    async (query, holdings) => {
      const lists = query.heads.flatMap((head) => (head && files.get(digestOf(head))) ?? []);
      return counter === undefined
        ? { proof: await credentials.call('presentationProve', query, holdings, lists, format) }
        : credentials.call('ticketSpend', query, holdings, lists, format, counter);
    },
  );
  return {
    version,
    nonce: request.nonce,
    credentials: parts.map(({ held: { definition, committee }, disclosed, values }) => ({
      type: definition.type,
      ...laterVersion(definition),
      committee,
      attributes: valuesToJson(disclosed, values),
    })),
    ...(pseudonym && { pseudonym }),
    ...(tag && { ticket: toHex(tag) }),
    proof: toBase64Url(proof),
  };
}

async function withHoldings<T>(
  { request, origin, seed, chosen }: Inputs,
  work: (query: QueryFields, holdings: Holdings) => Promise<T>,
): Promise<T> {
  const held = chosen.map((each) => ({
    contents: contentsOf(each),
    signature: fromBase64Url(each.signature),
  }));
  const holdings = { seed: fromBase64Url(seed), credentials: held };
  try {
    return await work(queryFields(request, origin, chosen), holdings);
  } catch (error) {
    if (!hasCode(error, 'invalid-signature')) throw error;
    const message =
      'A credential belongs to another wallet, or was changed. Remove it, and request a new one.';
    throw new QuorateError('damaged', message);
  } finally {
    holdings.seed.fill(0);
  }
}
