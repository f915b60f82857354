import { equalBytes, expectBytes } from '../runtime/bytes.js';
import { toBase64Url } from '../runtime/text.js';
import { QuorateError } from '../runtime/errors.js';
import { Reader } from '../runtime/wire.js';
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
const HEADER_BYTES = 3;
const POINT_BYTES = 33;

/**
 * Refuses a `publicKey` or `statement` that is not the lock's. Neither is needed beside a lock, but
 * a caller who passes one believes that it is checked.
 */
export function expectOwn(lock: Lock, options: { publicKey?: unknown; statement?: unknown }): void {
  if (options.publicKey === undefined && options.statement === undefined) return;
  const own = Reader.whole(lock.toBytes().subarray(HEADER_BYTES), (reader) => ({
    publicKey: reader.array(POINT_BYTES),
    statement: reader.bytes(),
    binding: reader.bytes(),
  }));
  for (const name of ['publicKey', 'statement'] as const) {
    if (options[name] !== undefined && !equalBytes(expectBytes(options[name], name), own[name])) {
      throw new QuorateError(
        'invalid-lock',
        `The lock is for another ${name}. Use this exchange's lock.`,
      );
    }
  }
}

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
export function tokenOf(options: {
  lock?: Lock | undefined;
  curve?: unknown;
  publicKey?: unknown;
  statement?: unknown;
}): Uint8Array {
  const { lock, curve } = options;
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
  expectOwn(lock, options);
  return token;
}
