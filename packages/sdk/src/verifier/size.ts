import { attributesOf } from '../credential/definition.js';
import { MAX_PROOF_LENGTH, type PresentationRequest } from '../credential/query.js';
import { MAX_VALUE_BYTES } from '../generated/types.js';
import { acceptedFor } from './self-asserted.js';
import type { TrustedSchema } from './trust.js';

const MAX_LENGTH = 2 ** 24;
/** For a name, a key or a short value, with its punctuation and any indentation. */
const FIELD = 512;
/** JSON may write one byte of a string as `\u0001`. */
const LONG_VALUES: Record<string, number> = {
  string: 6 * MAX_VALUE_BYTES,
  bytes: Math.ceil((4 / 3) * MAX_VALUE_BYTES),
};

/** The most characters of JSON that an answer to this request can take. */
export function longestAnswer(
  { credentials }: PresentationRequest<unknown, unknown>,
  trusted: readonly TrustedSchema[],
): number {
  let length = MAX_PROOF_LENGTH + 2 * FIELD;
  for (const asked of credentials) {
    const lengths = acceptedFor(asked, trusted).map(({ definition }) =>
      attributesOf(definition)
        .filter(({ name }) => asked.disclose?.includes(name))
        .reduce((sum, { type }) => sum + FIELD + (LONG_VALUES[type] ?? 0), 0),
    );
    length += 2 * FIELD + Math.max(0, ...lengths);
  }
  return Math.min(length, MAX_LENGTH);
}
