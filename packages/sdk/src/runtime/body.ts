import { joinAll } from './bytes.js';

/** The body, or `undefined` as soon as it is known to have more than `limit` bytes. */
export async function readText(
  { body, headers }: Request | Response,
  limit: number,
): Promise<string | undefined> {
  if (Number(headers.get('Content-Length')) > limit) return undefined;
  if (!body) return '';
  const reader = body.getReader();
  const chunks: Uint8Array[] = [];
  let length = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    length += next.value.length;
    if (length > limit) return reader.cancel().then(() => undefined);
    chunks.push(next.value);
  }
  return new TextDecoder().decode(joinAll(chunks));
}
