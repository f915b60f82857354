// Issuers may charge for a credential, so a wallet makes sure of room for it before they sign.

import { attributesOf, findDefinition } from '../credential/definition.js';
import type { CredentialDefinition } from '../credential/types.js';
import { encodeValues, valuesToJson } from '../credential/values.js';
import { QuorateError } from '../runtime/errors.js';
import { checkSize, MAX_WALLET } from '../vault/limits.js';
import type { WalletRequestOptions } from './apply.js';
import { MAX_CREDENTIALS } from './state.js';

/** Bytes for a credential's keys and signature, its draft, and the largest enrolment certificate. */
const OVERHEAD = 2 ** 14;

/** The room that a wallet's requests under way will need. */
export class Reservations {
  #count = 0;
  #bytes = 0;

  /** For a credential of `bytes`, in a wallet that holds so much. Gives the function that frees the room. */
  reserve(bytes: number, credentials: number, size: number): () => void {
    checkCount(credentials + this.#count + 1);
    const subject = 'With this credential, the wallet';
    checkSize(size + this.#bytes + bytes, MAX_WALLET, subject, 'Remove something first.');
    this.#count++;
    this.#bytes += bytes;
    return () => {
      this.#count--;
      this.#bytes -= bytes;
    };
  }
}

export function checkCount(credentials: number): void {
  if (credentials <= MAX_CREDENTIALS) return;
  const message = `A wallet holds at most ${MAX_CREDENTIALS} credentials. Remove some.`;
  throw new QuorateError('limit-exceeded', message);
}

/** The most bytes that a request adds to the wallet. Its options have been checked. */
export function sizeOf({ committee, type, attributes }: WalletRequestOptions): number {
  const definition = findDefinition(committee.file.credentials, type) as CredentialDefinition;
  const all = attributesOf(definition);
  const stored = [definition, valuesToJson(all, encodeValues(all, attributes))];
  return new TextEncoder().encode(JSON.stringify(stored)).length + OVERHEAD;
}
