import { toBase64Url } from '../bytes.js';
import { QuorateError } from '../errors.js';
import type { Reader } from '../wire.js';
import { CURVES, curveCode, type Curve } from './arguments.js';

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
const tokens = new WeakMap<object, Uint8Array>();

/** Reads a lock as the bindings return it after a check. */
export function readLock(reader: Reader): { lock: Lock; binding: Uint8Array } {
  const field = (): Uint8Array => reader.bytes().slice();
  const [token, stored, binding, point] = [field(), field(), field(), field()];
  const lock = Object.freeze({
    curve: CURVES[token[0] as number],
    get point(): Uint8Array {
      return point.slice();
    },
    toBytes: (): Uint8Array => stored.slice(),
    toJSON: (): string => toBase64Url(stored),
  }) as Lock;
  tokens.set(lock, token);
  return { lock, binding };
}

/** What the bindings know `lock` by. */
export function tokenOf({ lock, curve }: { lock?: Lock | undefined; curve?: unknown }): Uint8Array {
  const token = lock && tokens.get(lock);
  if (!token) {
    const message =
      'lock must be the very object that check, restore or bindBatch returned. Pass a stored lock to restore first.';
    throw new QuorateError('invalid-lock', message);
  }
  if (curve !== undefined && curveCode(curve) !== token[0]) {
    const message = `The lock is for ${lock.curve}. Use one curve throughout.`;
    throw new QuorateError('curve-mismatch', message);
  }
  return token;
}
