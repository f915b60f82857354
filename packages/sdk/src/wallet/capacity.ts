// Issuers may charge for a credential, so a wallet makes sure that it fits before they sign.

import { overLimit } from '../runtime/errors.js';
import { checkSize, MAX_WALLET } from '../vault/limits.js';
import { MAX_CREDENTIALS } from './state.js';

/** Bytes for a credential's keys and signature, its draft, and the largest enrolment certificate. */
const OVERHEAD = 2 ** 14;

/** The space that a wallet's requests under way will need. */
export class Capacity {
  #count = 0;
  #bytes = 0;

  /** For `contents`, in a wallet that holds so much. Gives the function that frees the space. */
  reserve(contents: unknown, credentials: number, size: number): () => void {
    const bytes = new TextEncoder().encode(JSON.stringify(contents)).length + OVERHEAD;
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
  throw overLimit(`A wallet holds at most ${MAX_CREDENTIALS} credentials. Remove some.`);
}
