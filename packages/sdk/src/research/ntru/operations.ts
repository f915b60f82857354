// Each call copies its arguments before it first waits, so that the caller may reuse them at once.
// Limits apply here because WebAssembly memory never shrinks.

import { copyAtMost, expectBytes, expectOptions, wiping } from '../../runtime/bytes.js';
import { ntruModule } from '../../wasm/ntru.js';
import type { ForgeableNtru } from './types.js';

const MAX_MESSAGE_BYTES = 16 * 2 ** 20;
const SECRET_KEY_BYTES = 3074;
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
function copy<Options>(options: Options, name: keyof Options & string): Uint8Array {
  return new Uint8Array(read(options, name).subarray(0, OVERLONG));
}

function copyExchange(options: {
  message: Uint8Array;
  challenge: Uint8Array;
}): [message: Uint8Array, challenge: Uint8Array] {
  const message = copyAtMost(MAX_MESSAGE_BYTES, read(options, 'message'), 'message');
  return [message, copy(options, 'challenge')];
}

export const operations: ForgeableNtru = {
  init: (source) => ntruModule.init(source),

  async generateKeyPair() {
    const both = await ntruModule.call('generateKeyPair');
    const secretKey = both.slice(0, SECRET_KEY_BYTES);
    const publicKey = both.slice(SECRET_KEY_BYTES);
    both.fill(0);
    return { secretKey, publicKey };
  },

  challenge: () => ntruModule.call('challenge'),

  async sign(options) {
    const exchange = copyExchange(options);
    const secretKey = copy(options, 'secretKey');
    return wiping(secretKey, ntruModule.call('sign', secretKey, ...exchange));
  },

  async verify(options) {
    const publicKey = copy(options, 'publicKey');
    return ntruModule.call(
      'verify',
      publicKey,
      ...copyExchange(options),
      copy(options, 'signature'),
    );
  },

  async forge(options) {
    return ntruModule.call('forge', ...copyExchange(options));
  },

  async encrypt(options) {
    const key = copy(options, 'encryptionKey');
    const plaintext = copy(options, 'plaintext');
    return wiping(key, wiping(plaintext, ntruModule.call('encrypt', key, plaintext)));
  },

  async decrypt(options) {
    const ciphertext = copy(options, 'ciphertext');
    const key = copy(options, 'decryptionKey');
    return wiping(key, ntruModule.call('decrypt', key, ciphertext));
  },

  async add(options) {
    return ntruModule.call('add', copy(options, 'left'), copy(options, 'right'));
  },
};
