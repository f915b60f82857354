import { concat, toHex } from '@quorate/sdk/internal/runtime';

import { derive } from './keys.js';

const NONCE_BYTES = 12;

/** A box on the relay, and the key of its messages. Both follow from one secret. */
export class Box {
  readonly name: string;
  readonly #key: Promise<CryptoKey>;

  /** `salt` binds the offer, so that two parties who read different terms never meet. */
  constructor(secret: Uint8Array, label: string, salt: Uint8Array) {
    this.name = toHex(derive(secret, `box/${label}`, 32, salt));
    const key = new Uint8Array(derive(secret, `key/${label}`, 32, salt));
    this.#key = crypto.subtle.importKey('raw', key, 'AES-GCM', false, ['encrypt', 'decrypt']);
  }

  async seal(plain: Uint8Array): Promise<Uint8Array> {
    const iv = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
    const [cipher, key] = [{ name: 'AES-GCM', iv }, await this.#key];
    const sealed = await crypto.subtle.encrypt(cipher, key, new Uint8Array(plain));
    return concat(iv, new Uint8Array(sealed));
  }

  /** Gives nothing for a message that was not sealed for this box. */
  async open(message: Uint8Array | undefined): Promise<Uint8Array | undefined> {
    if (!message) return undefined;
    const [iv, sealed] = [message.slice(0, NONCE_BYTES), message.slice(NONCE_BYTES)];
    return crypto.subtle.decrypt({ name: 'AES-GCM', iv }, await this.#key, sealed).then(
      (plain) => new Uint8Array(plain),
      () => undefined,
    );
  }
}
