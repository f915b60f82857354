import { createHash } from 'node:crypto';

/** A key of fixed length for any text. JSON keeps the parts, and lone surrogates, apart. */
export function rowKey(...parts: (string | undefined)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64url');
}
