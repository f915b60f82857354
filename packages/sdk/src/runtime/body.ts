import { joinAll } from './bytes.js';

/** The body, or `undefined` as soon as it is known to have more than `limit` bytes. */
export async function readBytes(
  { body, headers }: Request | Response,
  limit: number,
): Promise<Uint8Array | undefined> {
  if (Number(headers.get('Content-Length')) > limit) return undefined;
  if (!body) return new Uint8Array();
  const reader = body.getReader();
  const chunks: Uint8Array[] = [];
  let length = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    length += next.value.length;
    if (length > limit) return reader.cancel().then(() => undefined);
    chunks.push(next.value);
  }
  return joinAll(chunks);
}

export async function readText(
  message: Request | Response,
  limit: number,
): Promise<string | undefined> {
  const bytes = await readBytes(message, limit);
  return bytes && new TextDecoder().decode(bytes);
}

/** Asks for a public file, and tells its host nothing of who asks. */
export function fetchFile(url: string, signal: AbortSignal): Promise<Response> {
  return fetch(url, {
    // The host must not aim us at another address.
    redirect: 'error',
    credentials: 'omit',
    referrerPolicy: 'no-referrer',
    cache: 'no-store',
    signal,
  });
}

/** It throws whatever went wrong, for the caller to put into words. */
export async function readFile(response: Response, limit: number): Promise<Uint8Array> {
  const bytes = await readBytes(response, limit);
  if (response.ok && bytes) return bytes;
  throw new Error(response.ok ? 'It is too long.' : `The status is ${response.status}.`);
}

export async function download(
  url: string,
  limit: number,
  signal: AbortSignal,
): Promise<Uint8Array> {
  return readFile(await fetchFile(url, signal), limit);
}
