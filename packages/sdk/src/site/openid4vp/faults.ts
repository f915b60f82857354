// Why a wallet does not answer a request.

import { QuorateError } from '../../runtime/errors.js';

export const unusable = (fault: string): QuorateError =>
  new QuorateError('malformed', `The OpenID4VP request ${fault}.`);

/** `value` is the site's own text, so it is named only if it could be a name. */
export function unsupported(part: string, value?: unknown): QuorateError {
  const name = typeof value === 'string' && /^[\w+.-]{1,40}$/.test(value) ? ` "${value}"` : '';
  const message = `The OpenID4VP request uses ${part}${name}, which this wallet does not support.`;
  return new QuorateError('unsupported-version', message);
}
