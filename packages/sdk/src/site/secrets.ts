import { toBase64Url } from '../runtime/text.js';

export const newSecret = (): string => toBase64Url(crypto.getRandomValues(new Uint8Array(16)));

export function hash(use: string, text: string): Promise<ArrayBuffer> {
  return crypto.subtle.digest('SHA-256', new TextEncoder().encode(`quorate/site/${use} ${text}`));
}

/** A name for a secret, from which nobody can find it. */
export async function nameOf(use: string, secret: string): Promise<string> {
  return toBase64Url(new Uint8Array(await hash(use, secret)));
}
