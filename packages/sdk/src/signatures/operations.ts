// The calls behind both `@quorate/sdk/bbs` and `@quorate/sdk/bbs-plus`.

import { MAX_MESSAGES, type Claim, type Scheme, type Setting } from '../generated/types.js';
import { expectOptions, truncated } from '../runtime/bytes.js';
import { bbsModule } from '../wasm/bbs.js';
import {
  expectBatch,
  expectDisclosed,
  expectHeader,
  expectMessages,
  expectSuite,
  optionalPositions,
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
  return bbsModule.call('bbsGenerateKeyPair', expectSuite(suite));
}

export async function sign(scheme: Scheme, options: SignOptions): Promise<Uint8Array> {
  const setting = expectSetting(scheme, options);
  const messages = expectMessages(options.messages);
  const secretKey = truncated(OVERLONG, options.secretKey, 'secretKey');
  return bbsModule.call('bbsSign', setting, secretKey, messages);
}

export async function verify(scheme: Scheme, options: VerifyOptions): Promise<boolean> {
  const setting = expectSetting(scheme, options);
  const messages = expectMessages(options.messages);
  const signature = truncated(OVERLONG, options.signature, 'signature');
  return bbsModule.call('bbsVerify', setting, signature, messages);
}

export async function prove(scheme: Scheme, options: ProveOptions): Promise<Uint8Array> {
  const setting = expectSetting(scheme, options);
  const disclose = optionalPositions(options.disclose, 'disclose');
  const header = expectHeader(options.presentationHeader, 'presentationHeader');
  const messages = expectMessages(options.messages);
  const signature = truncated(OVERLONG, options.signature, 'signature');
  return bbsModule.call('bbsProve', setting, signature, messages, disclose, header);
}

export async function verifyProof(scheme: Scheme, options: VerifyProofOptions): Promise<boolean> {
  return bbsModule.call('bbsVerifyProof', expectClaim(scheme, options));
}

export async function verifyProofs(
  scheme: Scheme,
  proofs: readonly VerifyProofOptions[],
): Promise<boolean[]> {
  const claims = expectBatch(proofs, (options) => expectClaim(scheme, options));
  return [...(await bbsModule.call('bbsVerifyProofs', claims))];
}

function expectClaim(scheme: Scheme, options: VerifyProofOptions): Claim {
  return {
    setting: expectSetting(scheme, options),
    proof: truncated(OVERLONG, options.proof, 'proof'),
    disclosed: expectDisclosed(options.disclosed),
    presentationHeader: expectHeader(options.presentationHeader, 'presentationHeader'),
  };
}

function expectSetting(scheme: Scheme, options: CommonOptions): Setting {
  const { suite, publicKey, header } = expectOptions(options, 'options', KNOWN_OPTIONS);
  return {
    scheme,
    suite: expectSuite(suite),
    publicKey: truncated(OVERLONG, publicKey, 'publicKey'),
    header: expectHeader(header),
  };
}
