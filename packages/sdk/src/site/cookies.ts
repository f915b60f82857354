// Ties a request to the browser that asked. Each has a cookie of its own, so that two tabs cannot
// overwrite each other's, and no value that a browser brings along is ever adopted.

import { newSecret } from './secrets.js';

/** Requests that a browser may have open. With no limit, its headers would outgrow a server's. */
const MOST = 8;

export class Cookies {
  /** The secrets that this browser holds, oldest first. */
  readonly secrets: string[];
  readonly #prefix: string;
  readonly #flags: string;

  constructor(
    origin: string,
    request: Request,
    private readonly reply: Headers,
  ) {
    const isSecure = origin.startsWith('https:');
    // No other host can set a cookie with this prefix, not even one of the same domain.
    this.#prefix = isSecure ? '__Host-quorate-' : 'quorate-';
    this.#flags = `Path=/; HttpOnly; SameSite=Strict${isSecure ? '; Secure' : ''}`;
    const own = new RegExp(`(?:^|; *)${this.#prefix}[\\w-]{8}=([\\w-]{30})(?=$|;)`, 'g');
    const found = [...(request.headers.get('Cookie') ?? '').matchAll(own)];
    this.secrets = found.slice(-2 * MOST).map(([, secret]) => secret as string);
  }

  add(seconds: number): string {
    for (const old of this.secrets.slice(0, 1 - MOST)) this.remove(old);
    // The first eight characters also name the cookie, and names are more often logged.
    const secret = newSecret().slice(0, 8) + newSecret();
    this.#set(secret, secret, Math.ceil(seconds));
    return secret;
  }

  remove(secret: string): void {
    this.#set(secret, '', 0);
  }

  #set(secret: string, value: string, seconds: number): void {
    const name = this.#prefix + secret.slice(0, 8);
    this.reply.append('Set-Cookie', `${name}=${value}; Max-Age=${seconds}; ${this.#flags}`);
  }
}
