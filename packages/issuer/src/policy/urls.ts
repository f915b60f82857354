import { LOOPBACK } from '@quorate/sdk/internal/protocol';

export const SECURE_URL = 'https, or http on loopback, with no user name or password';

export function secureUrl(given: string | URL | undefined): URL | undefined {
  const url = URL.parse(String(given));
  const isSecure =
    url?.protocol === 'https:' || (url?.protocol === 'http:' && LOOPBACK.test(url.hostname));
  return isSecure && !url.username && !url.password ? url : undefined;
}
