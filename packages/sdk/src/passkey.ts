// Opens a wallet with a passkey, in place of its passphrase and the wait for Argon2id.

export { addPasskey, removePasskey, type AddPasskeyOptions } from './passkey/enrol.js';
export {
  openWithPasskey,
  passkeyStatus,
  type PasskeyOptions,
  type PasskeyStatus,
} from './passkey/open.js';
