import { parseJson } from '@quorate/sdk/internal/runtime';

/** Anyone can fill a block with millions of empty witness items, and reading it must not fail. */
const LIMITS = { length: Infinity, depth: 16, values: 2 ** 24 };

/** The JSON of a back end's reply, whose length the caller has limited. */
export function parseReply(text: string): unknown {
  const value = parseJson(text, LIMITS, 'The reply');
  if (value === undefined) throw new TypeError('Expected JSON.');
  return value;
}
