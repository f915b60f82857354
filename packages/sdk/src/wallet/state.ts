// What a wallet keeps in its vault. Bytes are in base64url.

import { SEED_BYTES, type ContentsFields } from '../generated/types.js';
import { fromBase64Url, toBase64Url } from '../runtime/text.js';
import { attributesOf, laterVersion, validFor } from '../credential/definition.js';
import type { Schema } from '../credential/query.js';
import type { Attributes } from '../credential/types.js';
import { decodeValues, valuesFromJson, type JsonValue } from '../credential/values.js';
import type { CommitteeFile } from '../protocol/file.js';
import { QuorateError } from '../runtime/errors.js';
import type { SwapRecords } from './swaps.js';
import type { Tickets } from './tickets.js';

const VERSION = 1;
export const MAX_CREDENTIALS = 1000;

export interface StoredCredential extends Schema {
  id: string;
  attributes: Record<string, JsonValue>;
  /** In Unix seconds. */
  expires: number;
  /** In Unix milliseconds. Without it, the credential was issued `validFor` before it expires. */
  issued?: number;
  signature: string;
  /** What a revocable credential signs of its account. */
  handle?: string;
  revoked?: boolean;
  /** The signature of its W3C copy, and the end that this signs, in Unix seconds. */
  copy?: { signature: string; expires: number };
}

/** What a retry of a request must repeat. */
export interface Draft {
  /** The seed of the commitment's blinding. */
  blinding: string;
  /** The credential's expiry, in Unix seconds. */
  expires: number;
  /** An earlier one, if the issuers have had the wallet ask for that. */
  shortened?: number;
}

/** By each committee's BBS key. */
type Files = Record<string, CommitteeFile>;

export interface WalletState {
  version: number;
  /** The seed of the holder's secret. */
  seed: string;
  /** Whether the secret has ever had a credential, so that a site may know its pseudonyms. */
  used: boolean;
  /** Oldest first. */
  credentials: StoredCredential[];
  /** The latest enrolment certificate from each committee, by its BBS key; empty until one comes. */
  enrolments: Record<string, string>;
  /** The file that the app gave for a request without a token. Other holders have it too. */
  committees?: Files;
  /** The latest file that a request with a token came to. */
  followed?: Files;
  swaps?: SwapRecords;
  tickets?: Tickets;
  /** Of unfinished requests, by a hash of what each asks for. */
  drafts?: Record<string, Draft>;
}

/** A credential in a wallet. */
export interface Credential<Values = Attributes> {
  /** Names it within this wallet. It is never sent anywhere. */
  id: string;
  type: string;
  /** Of the type, if it is not the first. */
  version?: number;
  /** The BBS public key, in hex, of the committee that issued it. */
  committee: string;
  attributes: Values;
  expires: Date;
  /** Set once a request's list has shown that its issuers revoked it. It is never presented again. */
  revoked?: boolean;
  /** Set if it has a W3C copy, which expires somewhat earlier. */
  w3c?: { expires: Date };
}

export function randomText(length: number): string {
  return toBase64Url(crypto.getRandomValues(new Uint8Array(length)));
}

export function newState(): WalletState {
  return {
    version: VERSION,
    seed: randomText(SEED_BYTES),
    used: false,
    credentials: [],
    enrolments: {},
  };
}

/** The vault has authenticated the contents, so only their version can be unexpected. */
export function expectState(contents: unknown): WalletState {
  const state = contents as (Omit<WalletState, 'used'> & { used?: boolean }) | null;
  if (state?.version === VERSION) {
    // In a wallet that was stored without `used`, any request has left `drafts` behind.
    const used = (state.used ?? state.drafts !== undefined) || state.credentials.length > 0;
    return { ...state, used, credentials: [...state.credentials].sort(byIssue) };
  }
  throw new QuorateError(
    'unsupported-version',
    'A later release wrote this wallet. Update @quorate/sdk.',
  );
}

export function byIssue(left: StoredCredential, right: StoredCredential): number {
  return issuedAt(left) - issuedAt(right);
}

function issuedAt({ issued, expires, definition }: StoredCredential): number {
  return issued ?? (expires - validFor(definition)) * 1000;
}

/** Files a credential as the newest, even if the clock has gone back. */
export function withCredential(state: WalletState, credential: StoredCredential): WalletState {
  const newest = state.credentials.at(-1);
  const issued = Math.max(credential.issued ?? Date.now(), newest ? issuedAt(newest) + 1 : 0);
  return { ...state, used: true, credentials: [...state.credentials, { ...credential, issued }] };
}

export function withoutCredential(state: WalletState, id: string | undefined): WalletState {
  return { ...state, credentials: state.credentials.filter((each) => each.id !== id) };
}

export function withoutUnusedFiles(state: WalletState): WalletState {
  const inUse = new Set(state.credentials.map(({ committee }) => committee));
  const used = (files: Files = {}): Files =>
    Object.fromEntries(Object.entries(files).filter(([key]) => inUse.has(key)));
  return { ...state, committees: used(state.committees), followed: used(state.followed) };
}

export function withFile(
  state: WalletState,
  field: 'committees' | 'followed',
  file: CommitteeFile,
): WalletState {
  return { ...state, [field]: latestFiles(state[field], { [file.keys.bbs.publicKey]: file }) };
}

export function latestFiles(own: Files = {}, other: Files = {}): Files {
  const later = Object.entries(other).filter(([key, file]) => epochOf(file) > epochOf(own[key]));
  return { ...own, ...Object.fromEntries(later) };
}

/** Issuers see a file's epoch. That of the last request would link to it, so it goes only where a token does. */
export function fileToConnectWith(
  { committees, followed }: WalletState,
  key: string,
  hasToken: boolean,
): CommitteeFile | undefined {
  const [given, latest] = [committees?.[key], followed?.[key]];
  return hasToken && epochOf(latest) > epochOf(given) ? latest : given;
}

function epochOf(file: CommitteeFile | undefined): number {
  return file?.epoch ?? 0;
}

export function expectHeld({ credentials }: WalletState, id: string): StoredCredential {
  const held = credentials.find((each) => each.id === id);
  if (held) return held;
  const message = 'The wallet has no credential with that id. It may have been removed or renewed.';
  throw new QuorateError('no-credential', message);
}

export function describe(stored: StoredCredential): Credential {
  const { id, definition, committee } = stored;
  const { expires, values } = contentsOf(stored);
  const attributes = decodeValues(attributesOf(definition), values);
  return {
    id,
    type: definition.type,
    ...laterVersion(definition),
    committee,
    attributes,
    expires: new Date(expires * 1000),
    ...(stored.revoked && { revoked: true }),
    ...(stored.copy && { w3c: { expires: new Date(stored.copy.expires * 1000) } }),
  };
}

export function contentsOf(stored: StoredCredential): ContentsFields {
  const { definition, attributes, expires } = stored;
  const handle = stored.handle === undefined ? undefined : fromBase64Url(stored.handle);
  return { expires, values: valuesFromJson(attributesOf(definition), attributes), handle };
}
