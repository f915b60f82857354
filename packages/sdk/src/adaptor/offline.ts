// What is done once per exchange, before any digest is known.

import type { StatementFields } from '../generated/types.js';
import { fromBase64Url } from '../runtime/text.js';
import { invalid } from '../runtime/errors.js';
import { adaptorModule } from '../wasm/adaptor.js';
import {
  field,
  expectContext,
  optionalField,
  optionalSecret,
  optionalCurve,
  expectCounterparties,
  known,
  OVERLONG,
} from './arguments.js';
import { tokenOf, wrapLock, type Lock } from './lock.js';
import type {
  Batch,
  BindBatchOptions,
  BindOptions,
  CheckOptions,
  CreatedStatement,
  CurveOptions,
  KeyPair,
  PublicKeyOptions,
  RestoreOptions,
  StatementOptions,
} from './options.js';

/** Makes a random signing key. Use it for one exchange, and never for encryption or ECDH. */
export async function generateKeyPair(options: CurveOptions = {}): Promise<KeyPair> {
  const curve = optionalCurve(known(options).curve) ?? 'secp256k1';
  return adaptorModule.call('generateKeyPair', curve);
}

/**
 * The compressed public key of a secret key.
 *
 * @throws `invalid-key` unless the secret key is 32 bytes, above zero and below the curve's order.
 */
export async function getPublicKey(options: PublicKeyOptions): Promise<Uint8Array> {
  const curve = optionalCurve(known(options).curve) ?? 'secp256k1';
  const secretKey = field(options.secretKey, 'secretKey');
  return adaptorModule.call('getPublicKey', curve, secretKey);
}

/** Draws a secret witness y, and makes the statement: Y with a proof that you know y. */
export async function createStatement(options: StatementOptions): Promise<CreatedStatement> {
  const curve = optionalCurve(known(options).curve) ?? 'secp256k1';
  return adaptorModule.call('createStatement', curve, expectContext(options.context));
}

/**
 * Ties a signer's key to a statement, with a proof that anyone can check. The signer does so with
 * `secretKey` (AS1); whoever chose y does so with `witness` and `publicKey` (AS2).
 *
 * @throws `invalid-proof` unless the statement is valid in this context.
 */
export async function bind(options: BindOptions): Promise<Uint8Array> {
  const given = expectStatement(options);
  const needsKey = options.witness !== undefined;
  const publicKey = (needsKey ? field : optionalField)(options.publicKey, 'publicKey');
  const secret = optionalSecret(options);
  if (secret === undefined)
    throw invalid('bind needs the secretKey of the signer, or the witness and a publicKey.');
  return adaptorModule.call('bind', given, publicKey, secret);
}

/**
 * Binds your own key and n others to your statement, with n + 1 values of Z and one proof.
 *
 * @throws `invalid-witness` if the witness is another statement's, or `invalid-key`.
 */
export async function bindBatch(options: BindBatchOptions): Promise<Batch> {
  const given = expectStatement(options);
  const publicKey = field(options.publicKey, 'publicKey');
  const keys = expectCounterparties(options.counterparties);
  const witness = field(options.witness, 'witness');
  const batch = await adaptorModule.call('bindBatch', given, publicKey, witness, keys);
  return { ...wrapLock(batch.own), counterparties: batch.counterparties.map(wrapLock) };
}

/**
 * Checks a statement and a binding, and returns the lock that the other calls need.
 *
 * @throws `invalid-proof` if either is wrong, or if neither a proof nor a secret vouches for Z.
 */
export async function check(options: CheckOptions): Promise<Lock> {
  const given = expectStatement(options);
  const publicKey = field(options.publicKey, 'publicKey');
  const binding = optionalField(options.binding, 'binding');
  const secret = optionalSecret(options);
  return wrapLock(await adaptorModule.call('check', given, publicKey, binding, secret)).lock;
}

/**
 * Checks a stored lock again. One whose binding had no proof needs `secretKey` or `witness` again.
 * Anyone can make a valid lock for a Y of their own, so pass `statement` unless the store is trusted.
 *
 * @throws what `check` throws, and `invalid-key` if the lock is for another public key.
 */
export async function restore(options: RestoreOptions): Promise<Lock> {
  const curve = optionalCurve(known(options).curve);
  const stored = expectStored(options.stored);
  const context = expectContext(options.context);
  const publicKey = field(options.publicKey, 'publicKey');
  const secret = optionalSecret(options);
  const given = optionalField(options.statement, 'statement');
  const statement = given && new Uint8Array(given);
  const fields = await adaptorModule.call('restore', curve, stored, context, publicKey, secret);
  const { lock } = wrapLock(fields);
  tokenOf({ lock, statement });
  return lock;
}

function expectStatement(options: StatementOptions & { statement: Uint8Array }): StatementFields {
  const { curve, statement, context } = known(options);
  return {
    curve: optionalCurve(curve),
    statement: field(statement, 'statement'),
    context: expectContext(context),
  };
}

function expectStored(stored: unknown): Uint8Array {
  if (typeof stored !== 'string') return field(stored, 'stored');
  return fromBase64Url(stored.trim().slice(0, 2 * OVERLONG), 'stored');
}
