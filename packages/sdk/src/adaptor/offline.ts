// What is done once per exchange, before any digest is known.

import { wiping } from '../runtime/bytes.js';
import { fromBase64Url } from '../runtime/text.js';
import { QuorateError } from '../runtime/errors.js';
import { adaptorModule } from '../wasm/adaptor.js';
import { Reader } from '../runtime/wire.js';
import {
  copy,
  copyContext,
  copyOptional,
  copySecret,
  curveCode,
  encodeCounterparties,
  known,
  OVERLONG,
} from './arguments.js';
import { expectOwn, readLock, type Lock } from './lock.js';
import type {
  Batch,
  BindBatchOptions,
  BindOptions,
  BoundKey,
  CheckOptions,
  CreatedStatement,
  CurveOptions,
  KeyPair,
  PublicKeyOptions,
  RestoreOptions,
  StatementOptions,
} from './options.js';

const SECRET_LENGTH = 32;

/** Makes a random signing key. Use it for one exchange, and never for encryption or ECDH. */
export async function generateKeyPair(options: CurveOptions = {}): Promise<KeyPair> {
  const curve = curveCode(known(options).curve) ?? 0;
  const [secretKey, publicKey] = splitSecret(await adaptorModule.call('generateKeyPair', curve));
  return { secretKey, publicKey };
}

/**
 * The compressed public key of a secret key.
 *
 * @throws `invalid-key` unless the secret key is 32 bytes, above zero and below the curve's order.
 */
export async function getPublicKey(options: PublicKeyOptions): Promise<Uint8Array> {
  const curve = curveCode(known(options).curve) ?? 0;
  const secretKey = copy(options.secretKey, 'secretKey');
  return wiping(secretKey, adaptorModule.call('getPublicKey', curve, secretKey));
}

/** Draws a secret witness y, and makes the statement: Y with a proof that you know y. */
export async function createStatement(options: StatementOptions): Promise<CreatedStatement> {
  const curve = curveCode(known(options).curve) ?? 0;
  const both = await adaptorModule.call('createStatement', curve, copyContext(options.context));
  const [witness, statement] = splitSecret(both);
  return { witness, statement };
}

/**
 * Ties a signer's key to a statement, with a proof that anyone can check. The signer does so with
 * `secretKey` (AS1); whoever chose y does so with `witness` and `publicKey` (AS2).
 *
 * @throws `invalid-proof` unless the statement is valid in this context.
 */
export async function bind(options: BindOptions): Promise<Uint8Array> {
  const setting = copySetting(options);
  const needsKey = options.witness !== undefined;
  const publicKey = (needsKey ? copy : copyOptional)(options.publicKey, 'publicKey');
  const [secret, isWitness] = copySecret(options);
  if (secret === undefined) {
    const message = 'bind needs the secretKey of the signer, or the witness and a publicKey.';
    throw new QuorateError('invalid-argument', message);
  }
  return wiping(secret, adaptorModule.call('bind', ...setting, publicKey, secret, isWitness));
}

/**
 * Binds your own key and n others to your statement, with n + 1 values of Z and one proof.
 *
 * @throws `invalid-witness` if the witness is another statement's, or `invalid-key`.
 */
export async function bindBatch(options: BindBatchOptions): Promise<Batch> {
  const setting = copySetting(options);
  const publicKey = copy(options.publicKey, 'publicKey');
  const keys = encodeCounterparties(options.counterparties);
  const witness = copy(options.witness, 'witness');
  const locks = adaptorModule.call('bindBatch', ...setting, publicKey, witness, keys);
  return Reader.whole(await wiping(witness, locks), (reader) => {
    const own = readLock(reader);
    const counterparties: BoundKey[] = [];
    while (!reader.isEmpty()) counterparties.push(readLock(reader));
    return { ...own, counterparties };
  });
}

/**
 * Checks a statement and a binding, and returns the lock that the other calls need.
 *
 * @throws `invalid-proof` if either is wrong, or if neither a proof nor a secret vouches for Z.
 */
export async function check(options: CheckOptions): Promise<Lock> {
  const setting = copySetting(options);
  const publicKey = copy(options.publicKey, 'publicKey');
  const binding = copyOptional(options.binding, 'binding');
  const [secret, isWitness] = copySecret(options);
  const lock = adaptorModule.call('check', ...setting, publicKey, binding, secret, isWitness);
  return Reader.whole(await wiping(secret, lock), readLock).lock;
}

/**
 * Checks a stored lock again. One whose binding had no proof needs `secretKey` or `witness` again.
 * Anyone can make a valid lock for a Y of their own, so pass `statement` unless the store is trusted.
 *
 * @throws what `check` throws, and `invalid-key` if the lock is for another public key.
 */
export async function restore(options: RestoreOptions): Promise<Lock> {
  const curve = curveCode(known(options).curve);
  const stored = copyStored(options.stored);
  const context = copyContext(options.context);
  const publicKey = copy(options.publicKey, 'publicKey');
  const [secret, isWitness] = copySecret(options);
  const statement = copyOptional(options.statement, 'statement');
  const restored = adaptorModule.call(
    'restore',
    curve,
    stored,
    context,
    publicKey,
    secret,
    isWitness,
  );
  const { lock } = Reader.whole(await wiping(secret, restored), readLock);
  expectOwn(lock, { statement });
  return lock;
}

function copySetting(
  options: StatementOptions & { statement: Uint8Array },
): [curve: number | undefined, statement: Uint8Array, context: Uint8Array] {
  const { curve, statement, context } = known(options);
  return [curveCode(curve), copy(statement, 'statement'), copyContext(context)];
}

function copyStored(stored: unknown): Uint8Array {
  if (typeof stored !== 'string') return copy(stored, 'stored');
  return fromBase64Url(stored.trim().slice(0, 2 * OVERLONG), 'stored');
}

function splitSecret(both: Uint8Array): [secret: Uint8Array, rest: Uint8Array] {
  try {
    return [both.slice(0, SECRET_LENGTH), both.slice(SECRET_LENGTH)];
  } finally {
    both.fill(0);
  }
}
