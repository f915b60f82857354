// The browser's passkey for this wallet, with its failures in the user's words.

import type { ErrorCode, Wallet } from '@quorate/sdk';
import { addPasskey, openWithPasskey } from '@quorate/sdk/passkey';

import { codeOf } from '../shared/errors.js';
import { store } from './stored.js';

type Faults = Partial<Record<ErrorCode, string>>;

const OUTDATED = 'Your passkey no longer unlocks this wallet. Type your passphrase.';
const UNLOCKING: Faults = {
  refused: 'Your passkey was not used. Try again, or type your passphrase.',
  'unsupported-runtime': 'Your passkey does not work in this browser. Type your passphrase.',
  'no-credential': OUTDATED,
  'wrong-passphrase': OUTDATED,
  damaged: `${OUTDATED} You can then replace the passkey in Settings.`,
};
const ADDING: Faults = {
  refused: 'No passkey was added, since the prompt was cancelled or timed out.',
  'unsupported-runtime':
    'No passkey was added: this device or password manager makes none that can unlock a wallet. Your passphrase still works.',
  'invalid-argument': 'Another tab has just added a passkey.',
  busy: 'No passkey was added, since another tab changed your wallet meanwhile. Try again.',
};

export const PASSKEY_ADDED = 'Your passkey is added. It unlocks this wallet from now on.';

export function unlockWithPasskey(signal?: AbortSignal): Promise<Wallet> {
  return openWithPasskey({ store, signal }).catch(reword(UNLOCKING));
}

export function enrolPasskey(wallet: Wallet, passphrase: string): Promise<void> {
  return addPasskey(wallet, { passphrase, name: 'Quorate wallet' }).catch(reword(ADDING));
}

function reword(faults: Faults): (cause: unknown) => never {
  return (cause) => {
    const code = codeOf(cause);
    const words = code && faults[code];
    throw words ? new Error(words, { cause }) : cause;
  };
}
