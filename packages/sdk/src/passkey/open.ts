import { abortable, expectAbortable, type AbortOptions } from '../runtime/abort.js';
import { QuorateError } from '../runtime/errors.js';
import { parse, type Envelope } from '../vault/envelope.js';
import { indexedDbStore } from '../vault/indexed-db.js';
import { checkedStore, type WalletStore } from '../vault/store.js';
import { Vault } from '../vault/vault.js';
import { walletOf, type Wallet } from '../wallet/wallet.js';
import { decodeRecord, NO_RECORD, readableRecord, statusOf } from './record.js';
import { slotOf } from './slot.js';
import { askPasskey, obstacle } from './webauthn.js';
import { unwrapVaultKey } from './wrap.js';

/** The options of `openWithPasskey` and `passkeyStatus`. */
export interface PasskeyOptions extends AbortOptions {
  /** Where the wallet is kept: IndexedDB unless given. */
  store?: WalletStore | undefined;
}

/**
 * - `ready`: the wallet has a passkey, so offer `openWithPasskey`.
 * - `none`: it has none, or there is no wallet.
 * - `stale`: it had one before its passphrase changed. Offer `addPasskey`, as for `none`.
 * - `unsupported`: this browser or address allows none.
 */
export type PasskeyStatus = 'ready' | 'none' | 'stale' | 'unsupported';

/**
 * Says which way in to offer. It shows no prompt.
 *
 * @throws `damaged` or `storage-failed`, as `Wallet.open` would.
 */
export async function passkeyStatus(options: PasskeyOptions = {}): Promise<PasskeyStatus> {
  const { store, signal } = expectAbortable(options, ['store']);
  if (await obstacle()) return 'unsupported';
  const { vault, stored } = await abortable(read(checkedStore(store ?? indexedDbStore())), signal);
  return vault ? statusOf(readableRecord(stored), vault) : 'none';
}

/**
 * Opens the wallet in a store with one prompt of the browser. Call it when the user presses a button.
 * It never creates a wallet. Whatever it throws, ask for the passphrase instead.
 *
 * @throws `refused` if the user cancels, `no-credential` if there is no passkey or a stale one,
 * `unsupported-runtime` or `damaged`.
 */
export async function openWithPasskey(options: PasskeyOptions = {}): Promise<Wallet> {
  const { store: given, signal } = expectAbortable(options, ['store']);
  const hindrance = await obstacle();
  if (hindrance) throw hindrance;
  const store = checkedStore(given ?? indexedDbStore());
  const { vault, stored } = await abortable(read(store), signal);
  if (!vault || stored.length === 0) throw noPasskey('none');
  const record = decodeRecord(stored);
  const status = statusOf(record, vault);
  if (status !== 'ready') throw noPasskey(status);
  const secret = await askPasskey(record.credentialId, record.input, signal);
  const key = await unwrapVaultKey(record, secret, vault);
  // This reads the store again, which may have changed during the prompt, and tries the key on it.
  return walletOf(new Vault(store, vault.id, key, false), signal);
}

async function read(
  store: WalletStore,
): Promise<{ vault: Envelope | undefined; stored: Uint8Array }> {
  const [stored = NO_RECORD, blob] = await Promise.all([slotOf(store).read(), store.read()]);
  return { vault: blob && (await parse(blob, 'stored wallet')), stored };
}

function noPasskey(status: 'none' | 'stale'): QuorateError {
  const message =
    status === 'stale'
      ? 'The passkey was removed, or is from before a change of passphrase. Use the passphrase, and add a passkey again.'
      : 'The store holds no wallet with a passkey. Use the passphrase.';
  return new QuorateError('no-credential', message);
}
