import { printable } from '@quorate/sdk/internal/node';

/**
 * What an operator may have meant by an account, the most likely first. `audit` prints some as JSON
 * strings, whose quotes a shell may or may not have removed, and people put spaces into lists.
 */
export function readingsOf(spelling: string): string[] {
  const parsed = [spelling, `"${spelling}"`].flatMap((text) => {
    try {
      const value: unknown = JSON.parse(text);
      return typeof value === 'string' ? value : Array.isArray(value) ? JSON.stringify(value) : [];
    } catch {
      return [];
    }
  });
  return [...new Set(/^["[]/.test(spelling) ? [...parsed, spelling] : [spelling, ...parsed])];
}

/** Text stands bare only if it reads as it is, and otherwise as JSON. */
export function spell(value: unknown): string {
  const isPlain =
    typeof value === 'string' && /^[^\s"]\S*$/.test(value) && printable(value) === value;
  return isPlain ? value : JSON.stringify(value);
}
