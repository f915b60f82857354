import { abortable, expectAbortable, type AbortOptions } from '../runtime/abort.js';
import { invalid, QuorateError } from '../runtime/errors.js';
import { parse, unseal, wrongPassphrase, type Envelope } from '../vault/envelope.js';
import { importKey, withKeyBytes } from '../vault/key.js';
import { expectPassphrase } from '../vault/passphrase.js';
import type { Vault } from '../vault/vault.js';
import { keyAccess, type KeyAccess } from '../wallet/key-access.js';
import type { Wallet } from '../wallet/wallet.js';
import {
  encodeRecord,
  INPUT_LENGTH,
  NO_RECORD,
  readableRecord,
  statusOf,
  type PasskeyRecord,
} from './record.js';
import { slotOf } from './slot.js';
import { askPasskey, createPasskey, discardPasskey, obstacle } from './webauthn.js';
import { wrapVaultKey } from './wrap.js';

/** The options of `addPasskey`. */
export interface AddPasskeyOptions extends AbortOptions {
  /** The wallet's passphrase. An open wallet cannot give its key away, so this derives it again. */
  passphrase: string;
  /** What the user's passkey manager lists it as: "Wallet" unless given. */
  name?: string | undefined;
}

/**
 * Has the user make a passkey that opens this wallet in this browser. The browser prompts twice. A
 * wallet has one passkey at most, and its passphrase keeps working.
 *
 * @throws `wrong-passphrase` before any prompt, `refused` if the user cancels, `unsupported-runtime`
 * if the browser or the passkey cannot hold a key, or `invalid-argument` if the wallet has a passkey.
 */
export async function addPasskey(wallet: Wallet, options: AddPasskeyOptions): Promise<void> {
  const { vault } = accessTo(wallet);
  const { name = 'Wallet', signal } = expectAbortable(options, ['passphrase', 'name']);
  const passphrase = expectPassphrase(options.passphrase);
  if (typeof name !== 'string' || name === '')
    throw invalid('name must be a string that is not empty.');
  const hindrance = await obstacle();
  if (hindrance) throw hindrance;
  const slot = slotOf(vault.store);
  const stored = await abortable(slot.read(), signal);
  const [old, envelope] = [readableRecord(stored), await envelopeOf(vault, signal)];
  // Writing over its record would leave a copy of that record working.
  if (statusOf(old, envelope) === 'ready')
    throw invalid('The wallet already has a passkey. Remove that first.');

  let credentialId: Uint8Array | undefined;
  const enrol = async (keyBytes: BufferSource): Promise<PasskeyRecord> => {
    const { id: vaultId, derivation } = envelope;
    if ((await unseal(envelope, await importKey(keyBytes, derivation))) === undefined)
      throw wrongPassphrase('stored wallet');
    credentialId = await createPasskey(name, signal);
    const input = crypto.getRandomValues(new Uint8Array(INPUT_LENGTH));
    const secret = await askPasskey(credentialId, input, signal);
    const wrapped = await wrapVaultKey(keyBytes, secret, envelope);
    return { vaultId, salt: derivation.salt, input, ...wrapped, credentialId };
  };
  try {
    const record = await abortable(withKeyBytes(passphrase, envelope.derivation, enrol), signal);
    const isCurrent = statusOf(record, await envelopeOf(vault, signal)) === 'ready';
    if (!isCurrent || !(await slot.replace(stored, encodeRecord(record), signal))) {
      const message = "The wallet's passphrase or passkey changed during the prompts. Try again.";
      throw new QuorateError('busy', message);
    }
  } catch (error) {
    if (credentialId) discardPasskey(credentialId);
    throw error;
  }
  if (old) discardPasskey(old.credentialId);
}

/**
 * Ends the passkey's access, even with a copy of its record: the wallet gets a new key from the same
 * passphrase. It needs no passkey and shows no prompt. Other tabs must then open the wallet again.
 *
 * @throws `wrong-passphrase`, which changes nothing.
 */
export async function removePasskey(
  wallet: Wallet,
  options: { passphrase: string } & AbortOptions,
): Promise<void> {
  const { vault, changeSalt } = accessTo(wallet);
  const { passphrase, signal } = expectAbortable(options, ['passphrase']);
  const slot = slotOf(vault.store);
  const stored = await abortable(slot.read(), signal);
  // The salt comes first, so that a failure cannot leave a passkey that only looks removed.
  await changeSalt(passphrase, signal);
  await slot.replace(stored, NO_RECORD);
  const record = readableRecord(stored);
  if (record) discardPasskey(record.credentialId);
}

function accessTo(wallet: Wallet): KeyAccess {
  const access = keyAccess.get(wallet);
  if (access) return access;
  throw invalid('wallet must be what Wallet.open() resolved to.');
}

async function envelopeOf(vault: Vault, signal: AbortSignal | undefined): Promise<Envelope> {
  return parse(await vault.sealed(signal), 'stored wallet');
}
