import { throwIfAborted } from '../runtime/abort.js';
import { BASE } from './protocol.js';
import { forVisitor } from './words.js';

/** Posts from a page to its own server. A reply must have the field `needed`. */
export async function postStep<Reply>(
  step: string,
  fields: Record<string, string>,
  needed: keyof Reply,
  signal: AbortSignal | undefined,
): Promise<Reply> {
  const response = await fetch(location.origin + BASE + step, {
    method: 'POST',
    body: new URLSearchParams(fields),
    // Under a page's `no-referrer`, a browser may leave the origin out.
    referrerPolicy: 'strict-origin',
    signal,
  }).catch((cause: unknown) => {
    throwIfAborted(signal);
    throw forVisitor('unreachable', cause);
  });
  const reply = Object(await response.json().catch(() => undefined)) as Reply & { code?: string };
  throwIfAborted(signal);
  if (response.ok && needed in reply) return reply;
  throw forVisitor(reply.code, new Error(`${response.url} answered ${response.status}.`));
}
