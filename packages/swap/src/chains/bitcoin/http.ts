// Requests that are bounded in time and size, and errors that show no password.

import { parseJson, QuorateError } from '@quorate/sdk/internal/runtime';

import { failure } from '../../common/errors.js';
import { expectNodeUrl, headersFor, loginOf } from '../node-url.js';

/** In milliseconds: the longest silence, and the longest that a reply may take in all. */
const SILENCE = 15_000;
const TIMEOUT = 90_000;
const MAX_EXCERPT = 200;
/** Anyone can fill a block with millions of empty witness items, and reading it must not fail. */
const JSON_LIMITS = { length: Infinity, depth: 16, values: 2 ** 24 };

export interface Endpoint {
  /** Without user and password. */
  url: string;
  /** For messages. A path or query may hold an access key. */
  host: string;
  headers: Record<string, string>;
}

export interface Reply {
  status: number;
  headers: Headers;
  text: string;
}

export function endpointOf(text: unknown, login?: string): Endpoint {
  const url = expectNodeUrl(typeof text === 'string' ? text.trim() : text, "A back end's URL");
  const headers = headersFor(login ?? loginOf(url));
  url.username = url.password = url.hash = '';
  return { url: url.href, host: url.host, headers };
}

interface Request {
  path?: string;
  /** Parameters to add to those of the endpoint's URL. */
  query?: Record<string, string> | undefined;
  body?: string | undefined;
  /** In bytes. */
  limit: number;
  /** The milliseconds that the server may work in silence, for a call that is known to be slow. */
  wait?: number | undefined;
}

/** Gets `path`, or posts `body` to it. */
export async function request(
  { url, host, headers }: Endpoint,
  { path, query = {}, body, limit, wait = 0 }: Request,
): Promise<Reply> {
  const target = new URL(url);
  if (path) target.pathname = target.pathname.replace(/\/+$/, '') + path;
  for (const [name, value] of Object.entries(query)) target.searchParams.set(name, value);
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const timeout = setTimeout(abort, wait + TIMEOUT);
  let silence = setTimeout(abort, wait + SILENCE);
  try {
    const response = await fetch(target, {
      method: body === undefined ? 'GET' : 'POST',
      body,
      headers,
      cache: 'no-store',
      redirect: 'error',
      signal: controller.signal,
    });
    const [reader, decoder] = [response.body?.getReader(), new TextDecoder()];
    let [text, size] = ['', 0];
    for (let chunk; (chunk = (await reader?.read())?.value);) {
      clearTimeout(silence);
      silence = setTimeout(abort, SILENCE);
      if ((size += chunk.length) > limit) {
        abort();
        throw failure(`${host} sent more than ${limit} bytes in one reply. Use another back end.`);
      }
      text += decoder.decode(chunk, { stream: true });
    }
    return { status: response.status, headers: response.headers, text };
  } catch (error) {
    if (error instanceof QuorateError) throw error;
    const fault = controller.signal.aborted ? 'did not answer in time' : 'cannot be reached';
    throw failure(`${host} ${fault}. Check the connection and the URL.`);
  } finally {
    clearTimeout(timeout);
    clearTimeout(silence);
  }
}

/** A server's words, short and fit for a terminal. Error pages are left out. */
export function excerpt(text: string): string {
  const words = text
    .slice(0, MAX_EXCERPT)
    .replace(/[^ -~]+/g, ' ')
    .trim();
  return words === '' || words.startsWith('<') ? '' : `: ${words}`;
}

/** The JSON of a back end's reply, whose length the caller has limited. */
export function parseReply(text: string): unknown {
  const value = parseJson(text, JSON_LIMITS, 'The reply');
  if (value === undefined) throw new TypeError('Expected JSON.');
  return value;
}
