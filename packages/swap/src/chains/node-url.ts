import { invalid } from '../common/errors.js';

/**
 * Reads the address of a back end. A password with an unescaped `/`, `?`, `#` or `\` can end up in
 * the path, where it would be stored and sent in the clear, so an `@` may stand only before the host.
 */
export function expectNodeUrl(text: unknown, name: string): URL {
  const url = typeof text === 'string' && URL.canParse(text) ? new URL(text) : undefined;
  if (
    url &&
    ['http:', 'https:'].includes(url.protocol) &&
    !(url.pathname + url.search + url.hash).includes('@') &&
    isEscaped(url.username + url.password)
  )
    return url;
  throw invalid(
    `${name} must be an http or https address. Percent-encode any user and password, and any @ after the host.`,
  );
}

/** A saved address has no login, so an `@` in it belongs to the path or the query. */
export function savedUrl(url: unknown): string {
  return String(url).replaceAll('@', '%40');
}

function isEscaped(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}

/** The `user:password` that an address carries, if any. */
export function loginOf({ username, password }: URL): string | undefined {
  return username || password ? decodeURIComponent(`${username}:${password}`) : undefined;
}

export function headersFor(login: string | undefined): Record<string, string> {
  if (login === undefined) return {};
  const bytes = new TextEncoder().encode(login);
  return { authorization: `Basic ${btoa(String.fromCharCode(...bytes))}` };
}
