import type { CheckedLock } from '../generated/types.js';
import { equalBytes, expectBytes } from '../runtime/bytes.js';
import { toBase64Url } from '../runtime/text.js';
import { QuorateError } from '../runtime/errors.js';
import { optionalCurve, type Curve } from './arguments.js';

declare const checked: unique symbol;

/**
 * A statement and a public key that have passed their checks. It holds no secret and needs no
 * freeing. A copy is not a lock: store `toBytes()` or its JSON, and pass that to `restore`.
 */
export interface Lock {
  readonly [checked]: true;
  readonly curve: Curve;
  /** Y, compressed. Locks with the same point open with the same witness. */
  readonly point: Uint8Array;
  /** The form to store. */
  toBytes(): Uint8Array;
  /** The same in base64url, which is what `JSON.stringify` writes. */
  toJSON(): string;
}

// WebAssembly believes a token without checking it again, so none ever leaves this package.
const checkedLocks = new WeakMap<object, CheckedLock>();

/** The lock that users get, and its binding. */
export function wrapLock(fields: CheckedLock): { lock: Lock; binding: Uint8Array } {
  const { curve, stored, binding, point } = fields;
  const lock = Object.freeze({
    curve,
    get point(): Uint8Array {
      return point.slice();
    },
    toBytes: (): Uint8Array => stored.slice(),
    toJSON: (): string => toBase64Url(stored),
  }) as Lock;
  checkedLocks.set(lock, fields);
  return { lock, binding };
}

/**
 * What the bindings know `lock` by. It refuses a `publicKey` or `statement` that is not the lock's.
 * Neither is needed beside a lock, but a caller who passes one believes that it is checked.
 */
export function tokenOf(options: {
  lock?: Lock | undefined;
  curve?: unknown;
  publicKey?: unknown;
  statement?: unknown;
}): Uint8Array {
  const { lock, curve } = options;
  const own = lock && checkedLocks.get(lock);
  if (!own) {
    const message =
      'lock must be the very object that check, restore or bindBatch returned. Pass a stored lock to restore first.';
    throw new QuorateError('invalid-lock', message);
  }
  if (curve !== undefined && optionalCurve(curve) !== own.curve) {
    const message = `The lock is for ${lock.curve}. Use one curve throughout.`;
    throw new QuorateError('curve-mismatch', message);
  }
  for (const name of ['publicKey', 'statement'] as const) {
    if (options[name] !== undefined && !equalBytes(expectBytes(options[name], name), own[name])) {
      const message = `The lock is for another ${name}. Use this exchange's lock.`;
      throw new QuorateError('invalid-lock', message);
    }
  }
  return own.token;
}
