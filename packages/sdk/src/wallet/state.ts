// What a wallet keeps in its vault. Bytes are in base64url.

import { fromBase64Url, toBase64Url } from '../bytes.js';
import { attributesOf } from '../credential/definition.js';
import type { Schema } from '../credential/query.js';
import type { Attributes } from '../credential/types.js';
import { decodeValues, valuesFromJson, type JsonValue } from '../credential/values.js';
import { QuorateError } from '../errors.js';
import type { Writer } from '../wire.js';
import { mergeSwaps, type SwapRecords } from './swaps.js';

const VERSION = 1;
export const MAX_CREDENTIALS = 1000;

export interface StoredCredential extends Schema {
  id: string;
  attributes: Record<string, JsonValue>;
  /** In Unix seconds. */
  expires: number;
  signature: string;
}

/** What a retry of a request must repeat. */
export interface Draft {
  /** The seed of the commitment's blinding. */
  blinding: string;
  /** The credential's expiry, in Unix seconds. */
  expires: number;
}

export interface WalletState {
  version: number;
  /** The seed of the holder's secret. */
  seed: string;
  /** Oldest first. */
  credentials: StoredCredential[];
  /** The latest enrolment certificate from each committee, by its BBS key; empty until one comes. */
  enrolments: Record<string, string>;
  swaps?: SwapRecords;
  /** Of unfinished requests, by a hash of what each asks for. */
  drafts?: Record<string, Draft>;
}

/** A credential in a wallet. */
export interface Credential<Values = Attributes> {
  /** Names it within this wallet. It is never sent anywhere. */
  id: string;
  type: string;
  /** The BBS public key, in hex, of the committee that issued it. */
  committee: string;
  attributes: Values;
  expires: Date;
}

export function randomText(length: number): string {
  return toBase64Url(crypto.getRandomValues(new Uint8Array(length)));
}

export function newState(): WalletState {
  return { version: VERSION, seed: randomText(32), credentials: [], enrolments: {} };
}

/** The vault has authenticated the contents, so only their version can be unexpected. */
export function expectState(contents: unknown): WalletState {
  const state = contents as WalletState | null;
  if (state?.version === VERSION) return state;
  throw new QuorateError(
    'unsupported-version',
    'A later release wrote this wallet. Update @quorate/sdk.',
  );
}

export function describe({
  id,
  definition,
  committee,
  attributes,
  expires,
}: StoredCredential): Credential {
  const all = attributesOf(definition);
  const values = decodeValues(all, valuesFromJson(all, attributes));
  return {
    id,
    type: definition.type,
    committee,
    attributes: values,
    expires: new Date(expires * 1000),
  };
}

/** The contents and signature, as the bindings read them. */
export function writeHeld(
  writer: Writer,
  { definition, attributes, expires, signature }: StoredCredential,
): Writer {
  writer.u64(expires);
  for (const value of valuesFromJson(attributesOf(definition), attributes)) writer.bytes(value);
  return writer.bytes(fromBase64Url(signature));
}

/** Adds a backup's contents. Credentials work only with their own secret, so secrets never mix. */
export function merge(state: WalletState, backup: WalletState): WalletState {
  const swaps = mergeSwaps(state.swaps, backup.swaps);
  if (state.seed !== backup.seed) {
    if (state.credentials.length === 0 && Object.keys(state.enrolments).length === 0)
      return { ...backup, swaps };
    const message =
      'The backup is of another wallet, and this one is in use. Import it into a new wallet.';
    throw new QuorateError('invalid-argument', message);
  }
  const ids = new Set(state.credentials.map(({ id }) => id));
  const credentials = [
    ...backup.credentials.filter(({ id }) => !ids.has(id)),
    ...state.credentials,
  ];
  return {
    ...state,
    swaps,
    credentials,
    enrolments: { ...backup.enrolments, ...state.enrolments },
  };
}
