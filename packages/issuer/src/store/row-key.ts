import { createHash } from 'node:crypto';

/** A key of fixed length for any text. JSON keeps the parts, and lone surrogates, apart. */
export function rowKey(...parts: (string | undefined)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64url');
}

/** What belongs to one generation of an account has its own keys, and so ends with that. */
export function generationKey(generation = 0, ...parts: (string | undefined)[]): string {
  return generation === 0 ? rowKey(...parts) : rowKey(...parts, `generation ${generation}`);
}
