/**
 * "A Blind Digital Signature Protocol over NTRU" by Laaji and Azizi, for study and reproduction.
 * **Anyone can forge its signatures, and it is not blind.** For real use, import
 * `@quorate/sdk/falcon`.
 *
 * @packageDocumentation
 */

import { expectOptions } from '../runtime/bytes.js';
import { invalid } from '../runtime/errors.js';
import { operations } from './ntru/operations.js';
import type { ForgeableNtru } from './ntru/types.js';

export { QuorateError, type ErrorCode } from '../runtime/errors.js';
export type { ForgeableNtru } from './ntru/types.js';

/**
 * The operations of the paper's scheme. **It is forgeable**: a signature that verifies proves
 * nothing about who made it. Nothing is loaded until an operation is called.
 *
 * @throws `invalid-argument` unless `iUnderstandThatThisIsForgeable` is `true`.
 */
export function forgeableNtru(acknowledgement: {
  iUnderstandThatThisIsForgeable: true;
}): ForgeableNtru {
  // Callers in JavaScript can pass anything, and a value that is merely truthy does not count.
  const given = acknowledgement as { iUnderstandThatThisIsForgeable?: unknown } | null | undefined;
  if (given?.iUnderstandThatThisIsForgeable !== true) {
    const message =
      'Anyone can forge the signatures of this scheme. Use @quorate/sdk/falcon instead or, to study it, pass { iUnderstandThatThisIsForgeable: true }.';
    throw invalid(message);
  }
  expectOptions(acknowledgement, 'options', ['iUnderstandThatThisIsForgeable']);
  return { ...operations };
}
