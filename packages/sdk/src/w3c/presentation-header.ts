import { isBytes } from '../runtime/bytes.js';
import { invalid, overLimit } from '../runtime/errors.js';

const MAX_BYTES = 2 ** 16;

/** It has no default, since without one anybody can show again what they were shown. */
export function expectPresentationHeader(given: unknown): Uint8Array {
  if ((typeof given !== 'string' && !isBytes(given)) || given.length === 0)
    throw invalid(
      "presentationHeader must be the verifier's challenge, as bytes or text, and not empty.",
    );
  const bytes =
    typeof given === 'string' ? new TextEncoder().encode(given.slice(0, MAX_BYTES + 1)) : given;
  if (bytes.length > MAX_BYTES) throw overLimit('presentationHeader is longer than 64 KiB.');
  // The CBOR encoder writes a subclass, such as another realm's array, in other ways.
  return Uint8Array.from(bytes);
}
