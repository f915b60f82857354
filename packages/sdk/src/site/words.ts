// What a visitor is told, by the error's code. The page and the server both use these.

import { QuorateError } from '../runtime/errors.js';

export const WORDS = {
  busy: 'There have been too many attempts from your network. Wait a minute, and try again.',
  expired: 'The time to answer has run out. Please try again.',
  internal: 'Something went wrong on this site. Please try again later.',
  'invalid-presentation': 'This site could not accept your card.',
  'invalid-request': 'This site could not understand your browser. Reload the page, and try again.',
  'limit-exceeded': 'That is more than this site can take.',
  'stale-list':
    'Signing in is unavailable for now, because this site cannot check cards. Please try again later.',
  'unknown-request':
    'Your answer was not used, because this browser did not ask for it. If you did ask, allow cookies for this site and try again.',
  unreachable: 'This site does not answer. Check your connection, and try again.',
  'unsupported-runtime': 'Your browser blocked the wallet’s window. Allow it, and try again.',
} as const;

export type Fault = keyof typeof WORDS;

export function forVisitor(code: unknown, cause?: unknown): QuorateError {
  const known = Object.hasOwn(WORDS, String(code)) ? (code as Fault) : 'internal';
  return new QuorateError(known, WORDS[known], { cause });
}
