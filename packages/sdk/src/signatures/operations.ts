// The calls behind both `@quorate/sdk/bbs` and `@quorate/sdk/bbs-plus`. Each copies its arguments
// before it first waits, so that the caller may reuse or wipe them at once.

import { expectBytes, expectOptions } from '../runtime/bytes.js';
import { credentials } from '../wasm/credentials.js';
import { Reader, Writer } from '../runtime/wire.js';
import {
  encodeBatch,
  encodeDisclosed,
  encodeMessages,
  encodePositions,
  expectHeader,
  MAX_MESSAGES,
  schemeCode,
  suiteCode,
  type Scheme,
} from './arguments.js';
import type {
  CommonOptions,
  KeyPair,
  KeyPairOptions,
  ProveOptions,
  SignOptions,
  VerifyOptions,
  VerifyProofOptions,
} from './options.js';

// One list for all calls, so that one object can be spread into each; misspellings still fail.
const KNOWN_OPTIONS = [
  'suite',
  'secretKey',
  'publicKey',
  'header',
  'messages',
  'signature',
  'presentationHeader',
  'disclose',
  'proof',
  'disclosed',
];

/** Longer than any key, signature or proof. */
const OVERLONG = 64 * MAX_MESSAGES;

export async function generateKeyPair(options: KeyPairOptions = {}): Promise<KeyPair> {
  const { suite } = expectOptions(options, 'options', KNOWN_OPTIONS);
  const pair = await credentials.call('bbsGenerateKeyPair', suiteCode(suite));
  try {
    return Reader.whole(pair, (reader) => ({
      secretKey: reader.bytes().slice(),
      publicKey: reader.bytes().slice(),
    }));
  } finally {
    pair.fill(0);
  }
}

export async function sign(scheme: Scheme, options: SignOptions): Promise<Uint8Array> {
  const setting = encodeSetting(scheme, options);
  const messages = encodeMessages(options.messages);
  const secretKey = copy(options.secretKey, 'secretKey');
  return wiping([secretKey, messages], credentials.call('bbsSign', setting, secretKey, messages));
}

export async function verify(scheme: Scheme, options: VerifyOptions): Promise<boolean> {
  const setting = encodeSetting(scheme, options);
  const messages = encodeMessages(options.messages);
  const signature = copy(options.signature, 'signature');
  return wiping([signature, messages], credentials.call('bbsVerify', setting, signature, messages));
}

export async function prove(scheme: Scheme, options: ProveOptions): Promise<Uint8Array> {
  const setting = encodeSetting(scheme, options);
  const disclose = encodePositions(options.disclose, 'disclose');
  const header = copyPresentationHeader(options);
  const messages = encodeMessages(options.messages);
  const signature = copy(options.signature, 'signature');
  const proof = credentials.call('bbsProve', setting, signature, messages, disclose, header);
  return wiping([signature, messages], proof);
}

export async function verifyProof(scheme: Scheme, options: VerifyProofOptions): Promise<boolean> {
  return credentials.call('bbsVerifyProof', ...encodeClaim(scheme, options));
}

export async function verifyProofs(
  scheme: Scheme,
  proofs: readonly VerifyProofOptions[],
): Promise<boolean[]> {
  const batch = encodeBatch(proofs, (options) => encodeClaim(scheme, options));
  return Array.from(await credentials.call('bbsVerifyProofs', batch), (flag) => flag === 1);
}

function encodeClaim(
  scheme: Scheme,
  options: VerifyProofOptions,
): [setting: Uint8Array, proof: Uint8Array, disclosed: Uint8Array, header: Uint8Array] {
  return [
    encodeSetting(scheme, options),
    copy(options.proof, 'proof'),
    encodeDisclosed(options.disclosed),
    copyPresentationHeader(options),
  ];
}

function encodeSetting(scheme: Scheme, options: CommonOptions): Uint8Array {
  const { suite, publicKey, header } = expectOptions(options, 'options', KNOWN_OPTIONS);
  return new Writer()
    .u8(schemeCode(scheme))
    .u8(suiteCode(suite))
    .bytes(copy(publicKey, 'publicKey'))
    .bytes(expectHeader(header))
    .finish();
}

/** Copies a key, signature or proof. Of an overlong one, Rust needs only enough to refuse it. */
function copy(value: unknown, name: string): Uint8Array {
  return new Uint8Array(expectBytes(value, name).subarray(0, OVERLONG));
}

function copyPresentationHeader(options: ProveOptions | VerifyProofOptions): Uint8Array {
  return new Uint8Array(expectHeader(options.presentationHeader, 'presentationHeader'));
}

/** Wipes our copies of secrets once `call` has settled. */
function wiping<T>(copies: readonly Uint8Array[], call: Promise<T>): Promise<T> {
  return call.finally(() => copies.forEach((bytes) => bytes.fill(0)));
}
