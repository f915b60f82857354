// What a wallet must know of a credential's W3C copy. All else is in `w3c`, which it need not load.

import { QuorateError } from '../runtime/errors.js';
import { validFor } from './definition.js';
import type { CredentialDefinition } from './types.js';

/** Every showing of a copy reveals its end, so many must share it. Both are in Unix seconds. */
export function endOfCopy(definition: CredentialDefinition, expires: number): number {
  return expires - (expires % Math.max(1, Math.floor(validFor(definition) / 8)));
}

/** Other libraries take these for blank nodes, and rewrite them even inside a string. */
export function expectCopyable(values: Readonly<Record<string, unknown>>): void {
  for (const [name, value] of Object.entries(values)) {
    if (typeof value !== 'string' || !/_:|<urn:bnid:/.test(value)) continue;
    const message = `The value for "${name}" has "_:" or "<urn:bnid:" in it, which a W3C credential cannot hold.`;
    throw new QuorateError('invalid-attribute', message);
  }
}
