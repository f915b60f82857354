import { expectOptions, optionalBytes } from '../runtime/bytes.js';
import { invalid } from '../runtime/errors.js';
import { falconModule } from '../wasm/falcon.js';
import { field, expectMessage } from './arguments.js';

/** 512 aims at NIST's security category 1, and 1024 at category 5. */
export type Degree = 512 | 1024;

/** The options of `generateKeyPair`. */
export interface GenerateKeyPairOptions {
  /** 1024 unless given. Keys record it, so no other call needs it. */
  degree?: Degree | undefined;
}

/** Both keys start with a format version, and can be stored as they are. */
export interface KeyPair {
  secretKey: Uint8Array;
  publicKey: Uint8Array;
}

/** The options of `sign`. */
export interface SignOptions {
  secretKey: Uint8Array;
  /** At most 16 MiB. */
  message: Uint8Array;
  /** Names the signature's purpose, in at most 255 bytes. Empty unless given. */
  context?: Uint8Array | undefined;
}

/** The options of `verify`. */
export interface VerifyOptions extends Omit<SignOptions, 'secretKey'> {
  publicKey: Uint8Array;
  signature: Uint8Array;
}

// One list for both calls, so that one object can be spread into each; misspellings still fail.
const KNOWN_OPTIONS = ['secretKey', 'publicKey', 'message', 'context', 'signature'];

/** Makes a key pair from the system's randomness. */
export async function generateKeyPair(options: GenerateKeyPairOptions = {}): Promise<KeyPair> {
  const { degree = 1024 } = expectOptions(options, 'options', ['degree']);
  if (![512, 1024].includes(degree)) throw invalid('degree must be the number 512 or 1024.');
  return falconModule.call('generateKeyPair', degree === 1024);
}

/**
 * Signs a message. The result is randomised, and never passes as the response to a challenge.
 *
 * @throws `invalid-key`, `unsupported-version` or `limit-exceeded`.
 */
export async function sign(options: SignOptions): Promise<Uint8Array> {
  const signed = expectSigned(options);
  return falconModule.call('sign', field(options.secretKey, 'secretKey'), ...signed);
}

/**
 * Answers `false` for any bytes but a signature of this message and context under this key.
 *
 * @throws `invalid-key`, `unsupported-version` or `limit-exceeded`.
 */
export async function verify(options: VerifyOptions): Promise<boolean> {
  const signed = expectSigned(options);
  const publicKey = field(options.publicKey, 'publicKey');
  return falconModule.call('verify', publicKey, ...signed, field(options.signature, 'signature'));
}

function expectSigned(options: SignOptions | VerifyOptions): [Uint8Array, Uint8Array] {
  const { message, context } = expectOptions(options, 'options', KNOWN_OPTIONS);
  return [expectMessage(message), field(optionalBytes(context, 'context'), 'context')];
}
