// Limits apply here because WebAssembly memory never shrinks.

import { expectAtMost, expectBytes, expectOptions } from '../../runtime/bytes.js';
import { ntruModule } from '../../wasm/ntru.js';
import type { ForgeableNtru } from './types.js';

const MAX_MESSAGE_BYTES = 16 * 2 ** 20;
/** Longer than any encoded polynomial. */
const OVERLONG = 4096;

// One list for all calls, so that one object can be spread into each; misspellings still fail.
const KNOWN_OPTIONS = [
  'secretKey',
  'publicKey',
  'message',
  'challenge',
  'signature',
  'encryptionKey',
  'decryptionKey',
  'plaintext',
  'ciphertext',
  'left',
  'right',
];

function read<Options>(options: Options, name: keyof Options & string): Uint8Array {
  return expectBytes(expectOptions(options, 'options', KNOWN_OPTIONS)[name], name);
}

/** Of an overlong value, Rust needs only enough to refuse it. */
function field<Options>(options: Options, name: keyof Options & string): Uint8Array {
  return read(options, name).subarray(0, OVERLONG);
}

function expectExchange(options: {
  message: Uint8Array;
  challenge: Uint8Array;
}): [message: Uint8Array, challenge: Uint8Array] {
  const message = expectAtMost(MAX_MESSAGE_BYTES, read(options, 'message'), 'message');
  return [message, field(options, 'challenge')];
}

export const operations: ForgeableNtru = {
  init: (source, options) => ntruModule.init(source, options),

  generateKeyPair: () => ntruModule.call('generateKeyPair'),

  challenge: () => ntruModule.call('challenge'),

  async sign(options) {
    const exchange = expectExchange(options);
    const secretKey = field(options, 'secretKey');
    return ntruModule.call('sign', secretKey, ...exchange);
  },

  async verify(options) {
    const publicKey = field(options, 'publicKey');
    const exchange = expectExchange(options);
    return ntruModule.call('verify', publicKey, ...exchange, field(options, 'signature'));
  },

  async forge(options) {
    return ntruModule.call('forge', ...expectExchange(options));
  },

  async encrypt(options) {
    const key = field(options, 'encryptionKey');
    const plaintext = field(options, 'plaintext');
    return ntruModule.call('encrypt', key, plaintext);
  },

  async decrypt(options) {
    const ciphertext = field(options, 'ciphertext');
    const key = field(options, 'decryptionKey');
    return ntruModule.call('decrypt', key, ciphertext);
  },

  async add(options) {
    return ntruModule.call('add', field(options, 'left'), field(options, 'right'));
  },
};
