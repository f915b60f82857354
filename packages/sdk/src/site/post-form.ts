import { readText } from '../runtime/body.js';
import { QuorateError } from '../runtime/errors.js';
import { parseJson } from '../runtime/json.js';

const TIMEOUT_MS = 30_000;
const REPLY = { length: 2 ** 13, depth: 4, values: 64 };

/** Posts a wallet's answer to this address and no other. Gives the reply's `redirect_uri`, unchecked. */
export async function postForm(uri: string, fields: Record<string, string>): Promise<unknown> {
  let status: number;
  let text: string | undefined;
  try {
    const response = await fetch(uri, {
      method: 'POST',
      body: new URLSearchParams(fields),
      credentials: 'omit',
      redirect: 'error',
      referrerPolicy: 'no-referrer',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    [status, text] = [response.status, await readText(response, REPLY.length)];
  } catch (cause) {
    const message = 'The site did not confirm the answer: it is out of reach, or it redirected.';
    throw new QuorateError('unreachable', message, { cause });
  }
  if (status === 410)
    throw new QuorateError('unknown-request', 'The request has expired or is used.');
  if (status === 429 || status >= 500)
    throw new QuorateError('busy', `The site cannot take the answer now (${status}).`);
  if (status !== 200) throw new QuorateError('refused', `The site refused the answer (${status}).`);
  // The site has taken the answer, whatever else it says.
  const reply = Object(parseJson(text ?? '', REPLY, 'The reply')) as { redirect_uri?: unknown };
  return reply.redirect_uri;
}
